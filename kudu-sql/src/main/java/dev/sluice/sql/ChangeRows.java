package dev.sluice.sql;

import dev.sluice.core.Change;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Turns a parser's changes into the rows of a declared type. Not thread-safe. */
final class ChangeRows implements Serializable {
    private static final long serialVersionUID = 1L;

    private final PackedRowData.Viewer viewer;
    private final int operationPosition;
    /** The getters that copy a row into a {@link GenericRowData}, or null if a view of the packed row is enough. */
    private final RowData.FieldGetter @Nullable [] getters;

    /**
     * Creates a converter to rows of this type.
     *
     * @param generic whether the connector needs {@link GenericRowData}, which costs a copy of each row
     */
    ChangeRows(RowType type, @Nullable OperationColumn operation, boolean generic) {
        operationPosition = operation == null ? -1 : type.getFieldIndex(operation.name());
        viewer = new PackedRowData.Viewer(type);
        getters = generic || operation != null
                ? IntStream.range(0, type.getFieldCount())
                        .mapToObj(i -> getterOf(type.getTypeAt(i), i))
                        .toArray(RowData.FieldGetter[]::new)
                : null;
    }

    RowData toRow(Change change) {
        RowKind kind = switch (change.operation()) {
            case INSERT -> RowKind.INSERT;
            case UPSERT, UPDATE -> RowKind.UPDATE_AFTER;
            case DELETE -> RowKind.DELETE;
        };
        RowData view = viewer.view(change.row());
        if (getters == null) {
            view.setRowKind(kind);
            return view;
        }
        GenericRowData row = new GenericRowData(operationPosition < 0 ? kind : RowKind.INSERT, getters.length);
        for (int i = 0; i < getters.length; i++) {
            row.setField(i, i == operationPosition ? OperationColumn.codeOf(kind) : getters[i].getFieldOrNull(view));
        }
        return row;
    }

    /**
     * Returns a getter for views of packed rows. Like the views' own getters, it returns a zero value for a {@code NOT NULL}
     * field that a delete lacks.
     */
    private static RowData.FieldGetter getterOf(LogicalType type, int field) {
        RowData.FieldGetter getter = RowData.createFieldGetter(type.copy(true), field);
        if (type.isNullable()) {
            return getter;
        }
        return view -> !view.isNullAt(field)
                ? getter.getFieldOrNull(view)
                : switch (type.getTypeRoot()) {
                    case BOOLEAN -> view.getBoolean(field);
                    case TINYINT -> view.getByte(field);
                    case SMALLINT -> view.getShort(field);
                    case INTEGER, DATE -> view.getInt(field);
                    case BIGINT -> view.getLong(field);
                    case FLOAT -> view.getFloat(field);
                    case DOUBLE -> view.getDouble(field);
                    case DECIMAL ->
                        view.getDecimal(field, LogicalTypeChecks.getPrecision(type), LogicalTypeChecks.getScale(type));
                    case CHAR, VARCHAR -> view.getString(field);
                    case BINARY, VARBINARY -> view.getBinary(field);
                    default -> view.getTimestamp(field, LogicalTypeChecks.getPrecision(type));
                };
    }
}
