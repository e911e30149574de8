package dev.sluice.kudu.internal;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.AbstractKuduScannerBuilder;
import org.apache.kudu.client.RowResult;

/**
 * A projection and filters for a scan.
 *
 * <p>Kudu takes NaN to equal every number, while a {@link KuduFilter} lets it pass no comparison. So a scan also
 * fetches each floating-point column that is compared, after those asked for, and its rows must pass {@link #recheck}.
 */
public record RowQuery(TableSchema columns, List<KuduFilter> filters) implements Serializable {
    public static RowQuery unfiltered(TableSchema columns) {
        return new RowQuery(columns, List.of());
    }

    /** Sets a scan's projection and predicates. */
    public <B extends AbstractKuduScannerBuilder<B, ?>> B applyTo(B scan, TableHandle table) {
        filters.forEach(filter -> scan.addPredicate(filter.toPredicate(table.table())));
        return scan.setProjectedColumnNames(Stream.concat(
                        columns.names().stream(), comparedFloats(table.table().getSchema()))
                .distinct()
                .toList());
    }

    /** Returns the test that a row must still pass when a scan with this projection has returned it. */
    public Predicate<RowResult> recheck(Schema projection) {
        int[] compared =
                comparedFloats(projection).mapToInt(projection::getColumnIndex).toArray();
        return row -> {
            for (int column : compared) {
                if (Double.isNaN(
                        row.getColumnType(column) == Type.FLOAT ? row.getFloat(column) : row.getDouble(column))) {
                    return false;
                }
            }
            return true;
        };
    }

    private Stream<String> comparedFloats(Schema schema) {
        return filters.stream()
                .filter(KuduFilter::excludesNaN)
                .map(KuduFilter::column)
                .filter(name -> schema.hasColumn(name)
                        && Set.of(Type.FLOAT, Type.DOUBLE)
                                .contains(schema.getColumn(name).getType()));
    }
}
