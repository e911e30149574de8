package dev.sluice.sql;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.RowBuilder;
import dev.sluice.sink.Changelog;
import java.io.Serializable;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Reads some fields of Flink SQL's rows into cells. Text stays UTF-8. */
final class RowDataChangelog implements Changelog<RowData> {
    private static final long serialVersionUID = 2L;

    /**
     * How rows say what they do.
     *
     * @param column where they say it, if not in their {@link RowKind}
     * @param retracts see {@link Changelog#hasUpdateBefore}
     * @param deletesMayStartUpdates see {@link Changelog#deletesMayStartUpdates}
     * @param refusal why the plan cannot write anything but inserts, if that is so
     */
    record Kinds(
            @Nullable OperationColumn column,
            boolean retracts,
            boolean deletesMayStartUpdates,
            @Nullable String refusal)
            implements Serializable {}

    private final ImmutableList<String> names;
    private final int[] positions;
    private final ColumnType[] types;
    private final RowData.FieldGetter[] getters;
    private final int[] precisions;
    private final Kinds kinds;

    /** Reads the fields with these names, and numbers them from 0. */
    RowDataChangelog(RowType type, List<String> fieldNames, Kinds kinds) {
        this.kinds = kinds;
        names = ImmutableList.copyOf(fieldNames);
        positions = names.stream().mapToInt(type::getFieldIndex).toArray();
        List<RowType.RowField> fields =
                Arrays.stream(positions).mapToObj(type.getFields()::get).toList();
        types = fields.stream().map(SqlTypes::toColumn).map(Column::type).toArray(ColumnType[]::new);
        precisions = fields.stream()
                .map(RowType.RowField::getType)
                .mapToInt(field -> field.is(LogicalTypeFamily.TIMESTAMP) ? LogicalTypeChecks.getPrecision(field) : 0)
                .toArray();
        getters = Arrays.stream(positions)
                .mapToObj(i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i))
                .toArray(RowData.FieldGetter[]::new);
    }

    RowDataChangelog(RowType type) {
        this(type, type.getFieldNames(), new Kinds(null, true, false, null));
    }

    @Override
    public List<String> fieldNames() {
        return names;
    }

    @Override
    public RowKind kindOf(RowData record) {
        if (kinds.refusal() != null && record.getRowKind() != RowKind.INSERT) {
            throw new SuppressRestartsException(new ValidationException(kinds.refusal()));
        }
        return kinds.column() == null ? record.getRowKind() : kinds.column().kindOf(record);
    }

    @Override
    public boolean hasUpdateBefore() {
        return kinds.retracts();
    }

    @Override
    public boolean deletesMayStartUpdates() {
        return kinds.deletesMayStartUpdates();
    }

    @Override
    public @Nullable Object get(RowData record, int field) {
        Object value = getters[field].getFieldOrNull(record);
        return value == null
                ? null
                : switch (types[field]) {
                    case STRING, VARCHAR -> value.toString();
                    case DECIMAL -> ((DecimalData) value).toBigDecimal();
                    case DATE -> LocalDate.ofEpochDay((Integer) value);
                    // The planner does not always cut a value to the precision of the column that it goes into.
                    case TIMESTAMP ->
                        SqlTypes.cut((TimestampData) value, precisions[field]).toInstant();
                    default -> value;
                };
    }

    @Override
    public void copy(RowData record, int field, RowBuilder row, int column) {
        int position = positions[field];
        if (record.isNullAt(position)) {
            row.setNull(column);
            return;
        }
        // The types are compared first, because the primitive setters would accept a number for
        // a date, and text for binary.
        ColumnType target = row.schema().column(column).type();
        if (target.isText() && types[field].isText()) {
            byte[] utf8 = record.getString(position).toBytes();
            row.setBytes(column, utf8, 0, utf8.length);
        } else if (target != types[field]) {
            row.set(column, get(record, field));
        } else {
            switch (target) {
                case INT32, DATE -> row.setLong(column, record.getInt(position));
                case INT64 -> row.setLong(column, record.getLong(position));
                case DOUBLE -> row.setDouble(column, record.getDouble(position));
                default -> row.set(column, get(record, field));
            }
        }
    }
}
