package dev.sluice.core;

import java.util.Arrays;
import org.apache.flink.annotation.Internal;

/**
 * Packs rows with none of {@link RowBuilder}'s checks, for code that has checked each value already. Each cell must be
 * written once for each row, the variable-length ones in column order. Not thread-safe.
 */
@Internal
public final class RowWriter {
    private final TableSchema schema;
    private final byte[] buffer;
    private final byte[] allValues;
    private boolean hasNulls = true;

    public RowWriter(TableSchema schema, int maxVariableBytes) {
        this.schema = schema;
        buffer = new byte[schema.fixedSize + maxVariableBytes];
        allValues = new byte[schema.slots[0]];
        for (int i = 0; i < schema.size(); i++) {
            allValues[i >> 2] |= (byte) (PackedRow.VALUE << ((i & 3) << 1));
        }
    }

    /**
     * Returns the offset of a column's slot, which holds its value or, for a variable-length column, its end offset.
     */
    public int slotOf(int column) {
        return schema.slots[column];
    }

    /** Returns whether an integer, date or timestamp column can hold a value. */
    public boolean holds(int column, long value) {
        return RowBuilder.holds(schema, column, value);
    }

    /** Returns the array to which the caller appends variable-length cells. */
    public byte[] buffer() {
        return buffer;
    }

    public int variableStart() {
        return schema.fixedSize;
    }

    /** Starts a row, and returns where its first variable-length cell goes. */
    public int begin() {
        if (hasNulls) {
            System.arraycopy(allValues, 0, buffer, 0, allValues.length);
            hasNulls = false;
        }
        return schema.fixedSize;
    }

    public void putLong(int slot, long bits) {
        Slots.putLong(buffer, slot, bits);
    }

    public void putInt(int slot, int bits) {
        Slots.putInt(buffer, slot, bits);
    }

    /** Writes a fixed-length cell of any width. */
    public void put(int column, long bits) {
        int slot = schema.slots[column];
        if (schema.widths[column] > Long.BYTES) {
            putLong(slot, bits);
            putLong(slot + Long.BYTES, bits >> 63);
        } else {
            Slots.put(buffer, slot, schema.widths[column], bits);
        }
    }

    public void putNull(int column, int sizeSoFar) {
        put(column, schema.variableRanks[column] < 0 ? 0 : sizeSoFar);
        buffer[column >> 2] ^= (byte) ((PackedRow.VALUE | PackedRow.NULL) << ((column & 3) << 1));
        hasNulls = true;
    }

    public PackedRow finish(int size) {
        return new PackedRow(schema, Arrays.copyOf(buffer, size));
    }
}
