package dev.sluice.sql;

import dev.sluice.core.Change;
import java.io.Serializable;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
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
                        .mapToObj(i -> PackedRowData.getterOf(type.getTypeAt(i), i))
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
}
