package dev.sluice.core;

import java.math.BigDecimal;
import org.apache.flink.annotation.Internal;

/**
 * Hashes of cells. They decide which subtask holds a key, so they are a stored format: the same in every JVM and
 * release, and for an integer of any width.
 */
@Internal
public final class RowHashes {
    private RowHashes() {}

    public static int of(PackedRow row, int[] columns) {
        long hash = 0;
        for (int column : columns) {
            hash = mix(hash + ofCell(row, column));
        }
        return (int) (hash >>> 32);
    }

    /** Returns what {@link #of(PackedRow, int[])} gives for one integer cell. */
    public static int of(long value) {
        return (int) (mix(value) >>> 32);
    }

    /** Returns what {@link #of(PackedRow, int[])} gives for one text or binary cell. */
    public static int of(byte[] value) {
        return of(ofRange(value, 0, value.length));
    }

    /** Returns a hash of the table and the primary key, whatever the order of its columns. */
    public static int ofKey(PackedRow row) {
        long hash = row.schema.table().hashCode();
        for (int column : row.schema.keys) {
            hash += mix(ofCell(row, column) + row.schema.column(column).name().hashCode());
        }
        return (int) (hash >>> 32);
    }

    private static long ofCell(PackedRow row, int column) {
        if (row.schema.variableRanks[column] >= 0) {
            return ofRange(row.bytes, row.start(column), row.end(column));
        }
        // A decimal's bytes depend on its scale, but the same number must reach the same subtask.
        return row.schema.types[column] == ColumnType.DECIMAL && row.get(column) instanceof BigDecimal number
                ? number.stripTrailingZeros().unscaledValue().longValue()
                : row.bits(column);
    }

    private static long ofRange(byte[] bytes, int from, int end) {
        int at = from;
        long hash = (long) end - at;
        for (; at + 8 <= end; at += 8) {
            hash = mix(hash ^ Slots.getLong(bytes, at));
        }
        long tail = 0;
        for (; at < end; at++) {
            tail = tail << 8 | (bytes[at] & 0xFF);
        }
        return mix(hash) + tail;
    }

    private static long mix(long value) {
        long mixed = value * 0x9E3779B97F4A7C15L;
        return (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    }
}
