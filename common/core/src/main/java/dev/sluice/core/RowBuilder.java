package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Builds {@link PackedRow}s of one schema. Every cell starts as missing, and is missing again after {@link #build()}, so
 * one builder serves many rows. Not thread-safe.
 *
 * <p>A value that its column cannot hold exactly is refused with a {@link BadInputException}; nothing is rounded or cut.
 */
@PublicEvolving
public final class RowBuilder {
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();

    private final TableSchema schema;
    private byte[] buffer;
    private int size;
    /**
     * How many variable-length columns have their end offset written. Setting such columns in order only ever appends.
     */
    private int closedVariables;

    public RowBuilder(TableSchema schema) {
        this.schema = schema;
        buffer = new byte[schema.fixedSize + 16 * schema.variableColumns.length];
        size = schema.fixedSize;
    }

    public TableSchema schema() {
        return schema;
    }

    /**
     * Sets a cell from its type's {@link ColumnType#javaClass() Java class} or from another that converts exactly: any
     * number for a numeric column; an enum, character or UUID for text; a {@code ByteBuffer} for binary; {@code
     * java.sql.Date} for a date; an offset, zoned or local (taken as UTC) date-time or a {@code java.util.Date} for a
     * timestamp.
     */
    public RowBuilder set(int column, @Nullable Object value) {
        if (value == null) {
            return setNull(column);
        }
        JavaValues.write(this, column, value);
        return this;
    }

    public RowBuilder set(String column, @Nullable Object value) {
        return set(schema.indexOf(column), value);
    }

    /** Like {@link #set(int, Object)}, but drops the digits of a time that are finer than a microsecond. */
    public RowBuilder setCutToMicros(int column, @Nullable Object value) {
        return set(
                column,
                value == null || schema.types[column] != ColumnType.TIMESTAMP ? value : JavaValues.cutToMicros(value));
    }

    public RowBuilder setNull(int column) {
        return setWithoutValue(column, PackedRow.NULL);
    }

    public RowBuilder setMissing(int column) {
        return setWithoutValue(column, PackedRow.MISSING);
    }

    public RowBuilder setBoolean(int column, boolean value) {
        return schema.types[column] == ColumnType.BOOL ? setBits(column, value ? 1 : 0) : set(column, value);
    }

    /** Sets an integer of any width, a date as days since 1970, or a timestamp as microseconds since then. */
    public RowBuilder setLong(int column, long value) {
        ColumnType type = schema.types[column];
        if (type == ColumnType.INT64 || type == ColumnType.TIMESTAMP) {
            return setBits(column, value);
        }
        if (type != ColumnType.DATE && !type.isInteger()) {
            return set(column, value);
        }
        if (!holds(schema, column, value)) {
            throw refuse(
                    column,
                    value,
                    type == ColumnType.DATE
                            ? "days since 1970 is outside the years 1 to 9999; correct the date"
                            : "is out of range; use a wider column");
        }
        return setBits(column, value);
    }

    static boolean holds(TableSchema schema, int column, long value) {
        int unusedBits = Long.SIZE - Byte.SIZE * schema.widths[column];
        return schema.types[column] == ColumnType.DATE
                ? value >= FIRST_DAY && value <= LAST_DAY
                : value << unusedBits >> unusedBits == value;
    }

    public RowBuilder setFloat(int column, float value) {
        return schema.types[column] == ColumnType.FLOAT
                ? setBits(column, Float.floatToIntBits(value))
                : set(column, value);
    }

    public RowBuilder setDouble(int column, double value) {
        return schema.types[column] == ColumnType.DOUBLE
                ? setBits(column, Double.doubleToLongBits(value))
                : set(column, value);
    }

    RowBuilder setUnscaled(int column, long unscaled) {
        Slots.putLong(buffer, schema.slots[column], unscaled);
        if (schema.widths[column] > Long.BYTES) {
            Slots.putLong(buffer, schema.slots[column] + Long.BYTES, unscaled >> 63);
        }
        return mark(column, PackedRow.VALUE);
    }

    /** Sets a binary cell, or a text cell from bytes that the caller knows to be well-formed UTF-8. */
    public RowBuilder setBytes(int column, byte[] source, int offset, int length) {
        ColumnType type = schema.types[column];
        if (type == ColumnType.VARCHAR && length > schema.column(column).size()) {
            String text = new String(source, offset, length, UTF_8);
            int characters = text.codePointCount(0, text.length());
            if (characters > schema.column(column).size()) {
                throw refuse(column, text, "has " + characters + " characters; shorten it or use a longer column");
            }
        } else if (!type.isVariableLength()) {
            return set(column, Arrays.copyOfRange(source, offset, offset + length));
        }
        putVariable(column, source, offset, length);
        return mark(column, PackedRow.VALUE);
    }

    /** Sets a cell as another row has it, null or missing included, converting exactly if the types differ. */
    public RowBuilder copy(int column, PackedRow source, int sourceColumn) {
        int state = source.state(sourceColumn);
        if (state != PackedRow.VALUE) {
            return setWithoutValue(column, state);
        }
        if (source.schema.column(sourceColumn).hasSameTypeAs(schema.column(column))) {
            if (schema.variableRanks[column] >= 0) {
                putVariable(column, source.bytes, source.start(sourceColumn), RowBytes.lengthOf(source, sourceColumn));
            } else {
                System.arraycopy(
                        source.bytes, source.start(sourceColumn), buffer, schema.slots[column], schema.widths[column]);
            }
            return mark(column, PackedRow.VALUE);
        }
        return set(column, source.get(sourceColumn));
    }

    public PackedRow build() {
        closeVariables(schema.variableColumns.length);
        PackedRow row = new PackedRow(schema, Arrays.copyOf(buffer, size));
        clear();
        return row;
    }

    /** Makes every cell missing, as is needed after a refused value. */
    public RowBuilder clear() {
        Arrays.fill(buffer, 0, schema.fixedSize, (byte) 0);
        size = schema.fixedSize;
        closedVariables = 0;
        return this;
    }

    void setUnscaled(int column, BigInteger unscaled) {
        setUnscaled(column, unscaled.longValue());
        if (schema.widths[column] > Long.BYTES) {
            Slots.putLong(
                    buffer,
                    schema.slots[column] + Long.BYTES,
                    unscaled.shiftRight(Long.SIZE).longValue());
        }
    }

    BadInputException refuse(int column, Object value, String problem) {
        return BadInputException.inColumn(schema.column(column), value, problem);
    }

    private RowBuilder setBits(int column, long bits) {
        Slots.put(buffer, schema.slots[column], schema.widths[column], bits);
        return mark(column, PackedRow.VALUE);
    }

    private RowBuilder setWithoutValue(int column, int state) {
        if ((buffer[column >> 2] >> ((column & 3) << 1) & PackedRow.VALUE) != 0) {
            if (schema.variableRanks[column] >= 0) {
                putVariable(column, buffer, 0, 0);
            } else {
                Arrays.fill(buffer, schema.slots[column], schema.slots[column] + schema.widths[column], (byte) 0);
            }
        }
        return mark(Objects.checkIndex(column, schema.types.length), state);
    }

    private RowBuilder mark(int column, int state) {
        int shift = (column & 3) << 1;
        buffer[column >> 2] = (byte) ((buffer[column >> 2] & ~(3 << shift)) | (state << shift));
        return this;
    }

    private void putVariable(int column, byte[] source, int offset, int length) {
        if (size + length > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(size + length, 2 * buffer.length));
        }
        int rank = schema.variableRanks[column];
        if (rank < closedVariables) {
            System.arraycopy(source, offset, buffer, resize(rank, length), length);
            return;
        }
        closeVariables(rank);
        System.arraycopy(source, offset, buffer, size, length);
        size += length;
        Slots.putInt(buffer, schema.slots[column], size);
        closedVariables++;
    }

    /** Moves the later cells so that an earlier one has this length, and returns where it starts. */
    private int resize(int rank, int length) {
        int start = rank == 0 ? schema.fixedSize : Slots.getInt(buffer, endSlot(rank - 1));
        int end = Slots.getInt(buffer, endSlot(rank));
        int growth = length - (end - start);
        System.arraycopy(buffer, end, buffer, end + growth, size - end);
        size += growth;
        for (int later = rank; later < closedVariables; later++) {
            Slots.putInt(buffer, endSlot(later), Slots.getInt(buffer, endSlot(later)) + growth);
        }
        return start;
    }

    private void closeVariables(int count) {
        while (closedVariables < count) {
            Slots.putInt(buffer, endSlot(closedVariables++), size);
        }
    }

    private int endSlot(int rank) {
        return schema.slots[schema.variableColumns[rank]];
    }
}
