package dev.sluice.dimension;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import java.io.Serializable;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Which of a table's rows and columns are held, and by which columns they are looked up. Empty {@code keys} means the
 * primary key, and empty {@code columns} means all columns.
 */
record Selection(String table, List<String> keys, List<String> columns, List<KuduFilter> filters)
        implements Serializable {
    /** Returns the layout of the held rows, and refuses a column that the table lacks. */
    Layout layoutIn(TableSchema whole) {
        List<String> joinKeys = keys.isEmpty() ? whole.keyNames() : keys;
        TableSchema schema = whole.project(Stream.of(
                        columns.isEmpty() ? whole.names() : columns,
                        joinKeys,
                        whole.keyNames(),
                        filters.stream().map(KuduFilter::column).toList())
                .flatMap(List::stream)
                .distinct()
                .toList());
        return new Layout(schema, joinKeys);
    }

    Predicate<PackedRow> testFor(TableSchema schema) {
        return filters.stream().map(filter -> filter.toTest(schema)).reduce(row -> true, Predicate::and);
    }

    /**
     * Returns the selection's name in state, so that a job restored with a different selection does not serve these
     * rows. Its format may never change.
     */
    String stateKey() {
        return table + " " + keys + " " + columns + " " + filters;
    }
}
