package dev.sluice.sql;

import static com.google.common.base.Preconditions.checkArgument;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * A text column that says what its row does: {@code I}, {@code U} or {@code D}. Flink passes such rows on as plain
 * inserts.
 */
record OperationColumn(String name, int position) implements Serializable {
    private static final StringData INSERT = StringData.fromString("I");
    private static final StringData UPDATE = StringData.fromString("U");
    private static final StringData DELETE = StringData.fromString("D");

    /** Finds the column that an option names. */
    static OperationColumn of(RowType type, String option, String name) {
        int position = type.getFieldIndex(name);
        KuduOptions.refuseIf(
                position < 0 || !type.getTypeAt(position).is(LogicalTypeFamily.CHARACTER_STRING),
                "Cannot use '%s' = '%s'; declare that column, as STRING".formatted(option, name));
        return new OperationColumn(name, position);
    }

    static StringData codeOf(RowKind kind) {
        return switch (kind) {
            case INSERT -> INSERT;
            case UPDATE_AFTER -> UPDATE;
            case DELETE, UPDATE_BEFORE -> DELETE;
        };
    }

    RowKind kindOf(RowData row) {
        StringData code = row.isNullAt(position) ? null : row.getString(position);
        if (INSERT.equals(code)) {
            return RowKind.INSERT;
        }
        if (UPDATE.equals(code)) {
            return RowKind.UPDATE_AFTER;
        }
        checkArgument(DELETE.equals(code), "Column '%s' holds '%s'; give each row 'I', 'U' or 'D'", name, code);
        return RowKind.DELETE;
    }

    /** Returns the type of the other columns. */
    RowType removedFrom(RowType type) {
        return new RowType(type.getFields().stream()
                .filter(field -> !field.getName().equals(name))
                .toList());
    }
}
