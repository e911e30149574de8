package dev.sluice.sql;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.kudu.ColumnSchema;

/**
 * Keeps a timestamp column's SQL type at the end of its comment in Kudu, as in {@code [SQL: TIMESTAMP_LTZ(3)]}. Kudu
 * has one type for all timestamps, so the catalog would otherwise forget the precision and the zone that it was given.
 */
final class TimestampComments {
    private static final Pattern NOTE = Pattern.compile("\\[SQL: TIMESTAMP(_LTZ)?\\((\\d)\\)]$");

    private TimestampComments() {}

    /** Returns whether the catalog would read a column of this type as another, unless its comment says otherwise. */
    static boolean needsNote(Column column) {
        LogicalType type = column.getDataType().getLogicalType();
        return type.is(LogicalTypeFamily.TIMESTAMP)
                && (isInstant(type) || LogicalTypeChecks.getPrecision(type) != SqlTypes.TIMESTAMP_PRECISION);
    }

    /** Returns the column's own comment, followed by its type where that is needed. */
    static String commentOf(Column column) {
        String own = column.getComment().orElse("");
        if (!needsNote(column)) {
            return own;
        }
        LogicalType type = column.getDataType().getLogicalType();
        return "%s [SQL: TIMESTAMP%s(%s)]"
                .formatted(own, isInstant(type) ? "_LTZ" : "", LogicalTypeChecks.getPrecision(type))
                .strip();
    }

    /** Returns the type that a timestamp column's comment names. */
    static Optional<DataType> typeOf(ColumnSchema column) {
        Matcher note = NOTE.matcher(column.getComment());
        if (!note.find()) {
            return Optional.empty();
        }
        int precision = Integer.parseInt(note.group(2));
        DataType type = note.group(1) == null ? DataTypes.TIMESTAMP(precision) : DataTypes.TIMESTAMP_LTZ(precision);
        return Optional.of(column.isNullable() ? type : type.notNull());
    }

    private static boolean isInstant(LogicalType type) {
        return type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
    }
}
