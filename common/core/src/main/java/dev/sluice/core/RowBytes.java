package dev.sluice.core;

import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/** Gives Sluice's own modules the bytes of rows and schemas, so that they can store and compare them without copies. */
@Internal
public final class RowBytes {
    private RowBytes() {}

    /** Returns the row's own array, which must not be changed. */
    public static byte[] of(PackedRow row) {
        return row.bytes;
    }

    /** Views an array from {@link #of} as a row again. */
    public static PackedRow wrap(TableSchema schema, byte[] bytes) {
        return new PackedRow(schema, bytes);
    }

    /** Returns where a cell starts in its row's array. */
    public static int offsetOf(PackedRow row, int column) {
        return row.start(column);
    }

    /** Returns the number of bytes that a cell takes. */
    public static int lengthOf(PackedRow row, int column) {
        return row.end(column) - row.start(column);
    }

    /** Returns whether an integer cell has this value. */
    public static boolean holds(PackedRow row, int column, long value) {
        return row.bits(column) == value && row.hasValue(column);
    }

    /** Returns whether a text or binary cell has these bytes. */
    public static boolean holds(PackedRow row, int column, byte[] value) {
        return Arrays.equals(row.bytes, row.start(column), row.end(column), value, 0, value.length)
                && row.hasValue(column);
    }

    /** Returns whether the cells of two rows are equal, pair by pair. Paired columns must have the same type. */
    public static boolean cellsEqual(PackedRow one, int[] columns, PackedRow other, int[] otherColumns) {
        for (int i = 0; i < columns.length; i++) {
            int mine = columns[i];
            int theirs = otherColumns[i];
            boolean equal = one.schema.widths[mine] == Long.BYTES
                    ? one.bits(mine) == other.bits(theirs)
                    : Arrays.equals(
                            one.bytes,
                            one.start(mine),
                            one.end(mine),
                            other.bytes,
                            other.start(theirs),
                            other.end(theirs));
            if (!equal || one.state(mine) != other.state(theirs)) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether two rows of one schema have the same primary key. */
    public static boolean keysEqual(PackedRow one, PackedRow other) {
        return cellsEqual(one, one.schema.keys, other, other.schema.keys);
    }

    /** Returns whether the first row has every cell that the second, of the same schema, has. */
    public static boolean covers(PackedRow one, PackedRow other) {
        for (int i = 0; i < one.schema.slots[0]; i++) {
            // The lower bit of each pair is set here if the cell is a value or null.
            int mine = one.bytes[i] | one.bytes[i] >> 1;
            int theirs = other.bytes[i] | other.bytes[i] >> 1;
            if ((theirs & ~mine & 0b01010101) != 0) {
                return false;
            }
        }
        return true;
    }

    /**
     * Sets a decimal of at most {@link Column#MAX_COMPACT_PRECISION} digits, already checked and at the column's scale.
     */
    public static void setUnscaled(RowBuilder row, int column, long unscaled) {
        row.setUnscaled(column, unscaled);
    }

    /** Returns the form in which state holds a schema. */
    public static byte[] encodeSchema(TableSchema schema) {
        return RowCodec.encode(schema);
    }

    public static TableSchema decodeSchema(byte[] stored) {
        return RowCodec.decode(stored);
    }
}
