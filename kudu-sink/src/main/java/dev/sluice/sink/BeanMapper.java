package dev.sluice.sink;

import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Optional;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Maps a POJO or a record by the names of its fields. */
final class BeanMapper<T> extends FieldMapper<T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;
    private final Operation operation;
    private final int[] columns;
    private transient List<Field> fields;

    BeanMapper(TableSchema schema, Class<T> type, Options options) {
        super(schema, options);
        this.type = type;
        operation = options.operation();
        fields = Beans.fields(type);
        columns = Beans.columns(schema, fields.stream().map(Field::getName).toList());
    }

    @Override
    public void onOpen(HookContext context) {
        fields = Beans.fields(type);
    }

    @Override
    public void map(T input, RowBuilder row, Collector<Change> out) {
        out.collect(new Change(operation, toRow(input, row), Origin.UNKNOWN));
    }

    @Override
    Optional<int[]> declaredColumns() {
        return Optional.of(columns);
    }

    @Override
    int[] columnsOf(T input) {
        return columns;
    }

    @Override
    @Nullable
    Object field(T input, int index) {
        try {
            return fields.get(index).get(input);
        } catch (IllegalAccessException e) {
            throw new LinkageError("A field that was made accessible is not", e);
        }
    }
}
