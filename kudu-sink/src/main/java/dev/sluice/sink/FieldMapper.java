package dev.sluice.sink;

import static java.util.stream.Collectors.joining;

import com.google.gson.JsonObject;
import dev.sluice.core.BadInputException;
import dev.sluice.core.ColumnType;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.UserCode;
import java.io.Serializable;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Maps inputs whose fields stand for columns. */
abstract class FieldMapper<T> implements ChangeMapper<T> {
    private static final long serialVersionUID = 1L;

    record Options(Operation operation, boolean nullsAreMissing, boolean cutFractions) implements Serializable {
        static final Options DEFAULT = new Options(Operation.UPSERT, false, false);
    }

    final TableSchema schema;
    private final boolean nullsAreMissing;
    private final boolean cutFractions;

    FieldMapper(TableSchema schema, Options options) {
        this.schema = schema;
        nullsAreMissing = options.nullsAreMissing();
        cutFractions = options.cutFractions();
    }

    /** Returns the columns that inputs set, if that is known before the job runs. */
    abstract Optional<int[]> declaredColumns();

    /** Returns the column for each of this input's fields. */
    abstract int[] columnsOf(T input);

    /** Returns whether an input may leave a column as it was. */
    final boolean mayBePartial() {
        return nullsAreMissing
                || declaredColumns()
                        .map(columns -> columns.length < schema.size())
                        .orElse(true);
    }

    abstract @Nullable Object field(T input, int index);

    void copy(T input, int index, RowBuilder row, int column) {
        row.set(column, field(input, index));
    }

    final PackedRow toRow(T input, RowBuilder row) {
        int[] columns = columnsOf(input);
        try {
            for (int i = 0; i < columns.length; i++) {
                if (nullsAreMissing && field(input, i) == null) {
                    continue;
                }
                if (cutFractions && schema.column(columns[i]).type() == ColumnType.TIMESTAMP) {
                    row.setCutToMicros(columns[i], field(input, i));
                } else {
                    copy(input, i, row, columns[i]);
                }
            }
            return row.build();
        } catch (BadInputException e) {
            String key = IntStream.range(0, columns.length)
                    .filter(i -> schema.column(columns[i]).key())
                    .mapToObj(i -> schema.column(columns[i]).name() + "=" + BadInputException.quote(field(input, i)))
                    .collect(joining(", "));
            throw new BadInputException("key (" + key + "): " + e.getMessage(), e);
        }
    }

    /** Returns the fields as a JSON object of text, since few POJOs print all of themselves. */
    @Override
    public String describe(T input) {
        JsonObject json = new JsonObject();
        int[] columns = columnsOf(input);
        for (int i = 0; i < columns.length; i++) {
            json.addProperty(schema.column(columns[i]).name(), UserCode.textOf(field(input, i)));
        }
        return json.toString();
    }
}
