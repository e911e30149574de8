package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Maps Flink rows, whose fields may be named by their type, by each row, or not at all. */
final class FlinkRowMapper extends RowKindMapper<Row> {
    private static final long serialVersionUID = 1L;

    private final boolean declared;

    /** The fields that {@link #columns} was worked out for; empty if they have no names. */
    private List<String> names;

    private int[] columns = {};

    FlinkRowMapper(TableSchema schema, TypeInformation<Row> type, Options options) {
        super(schema, options);

        names = type instanceof RowTypeInfo rows ? List.of(rows.getFieldNames()) : List.of();
        declared = !names.isEmpty();
        if (declared) {
            columns = resolve(names.size());
        }
    }

    @Override
    RowKind kindOf(Row input) {
        return input.getKind();
    }

    @Override
    Optional<int[]> declaredColumns() {
        return declared ? Optional.of(columns) : Optional.empty();
    }

    @Override
    int[] columnsOf(Row input) {
        Set<String> byName = input.getFieldNames(false);
        if (byName != null ? !Iterables.elementsEqual(byName, names) : columns.length != input.getArity()) {
            names = List.copyOf(requireNonNullElse(input.getFieldNames(true), Set.of()));
            columns = resolve(input.getArity());
        }
        return columns;
    }

    private int[] resolve(int arity) {
        boolean unnamed = IntStream.range(0, names.size())
                .allMatch(i -> names.get(i).equals("f" + i) && schema.find("f" + i) < 0);
        if (!unnamed) {
            return Beans.columns(schema, names);
        }
        checkArgument(
                arity == schema.size(),
                "Rows have %s unnamed fields, but table '%s' has the columns %s; name the fields with Types.ROW_NAMED",
                arity,
                schema.table(),
                schema.names());
        return IntStream.range(0, arity).toArray();
    }

    @Override
    @Nullable
    Object field(Row input, int index) {
        return input.getFieldNames(false) == null ? input.getField(index) : input.getField(names.get(index));
    }
}
