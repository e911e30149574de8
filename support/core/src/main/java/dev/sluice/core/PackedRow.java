package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, typed row in one byte array. Each cell is a value, null, or <em>missing</em>, which tells a writer to
 * leave the stored cell as it is.
 *
 * <p>The getters that return objects give null for a cell without a value; the primitive ones refuse such a cell.
 */
@TypeInfo(SluiceTypes.RowFactory.class)
public final class PackedRow {
    // The bytes are a stored format: two state bits per column, a slot per column, then the variable-length cells in
    // column order. Slots without a value are zero, so equal rows have equal bytes.
    static final int MISSING = 0;
    static final int VALUE = 1;
    static final int NULL = 2;

    final TableSchema schema;
    final byte[] bytes;

    PackedRow(TableSchema schema, byte[] bytes) {
        this.schema = schema;
        this.bytes = bytes;
    }

    /** Returns a row of these values, one per column; see {@link RowBuilder#set(int, Object)} for the classes. */
    public static PackedRow of(TableSchema schema, @Nullable Object... values) {
        checkArgument(
                values.length == schema.size(), "%s needs %s values, not %s", schema, schema.size(), values.length);
        RowBuilder row = new RowBuilder(schema);
        for (int i = 0; i < values.length; i++) {
            row.set(i, values[i]);
        }
        return row.build();
    }

    /** Views bytes from {@link #packedBytes()} as a row again, without a copy. */
    @Internal
    public static PackedRow wrap(TableSchema schema, byte[] packedBytes) {
        return new PackedRow(schema, packedBytes);
    }

    /** Returns the row's own array, which must not be changed. */
    @Internal
    public byte[] packedBytes() {
        return bytes;
    }

    public TableSchema schema() {
        return schema;
    }

    /** Returns a builder that starts with this row's cells. */
    public RowBuilder toBuilder() {
        RowBuilder builder = new RowBuilder(schema);
        for (int i = 0; i < schema.size(); i++) {
            builder.copy(i, this, i);
        }
        return builder;
    }

    public boolean hasValue(int column) {
        return state(column) == VALUE;
    }

    public boolean isNull(int column) {
        return state(column) == NULL;
    }

    public boolean isMissing(int column) {
        return state(column) == MISSING;
    }

    /** Returns whether no cell is missing. */
    public boolean isComplete() {
        int present = 0;
        for (int i = 0; i < schema.slots[0]; i++) {
            present += Integer.bitCount(bytes[i] & 0xFF);
        }
        return present == schema.size();
    }

    /** Returns whether every cell that the other row, of the same schema, has is present here too. */
    public boolean covers(PackedRow other) {
        for (int i = 0; i < schema.slots[0]; i++) {
            int mine = bytes[i] | bytes[i] >> 1;
            int theirs = other.bytes[i] | other.bytes[i] >> 1;
            if ((theirs & ~mine & 0b01010101) != 0) {
                return false;
            }
        }
        return true;
    }

    /** Returns the cell as its type's {@link ColumnType#javaClass() Java class}. */
    public @Nullable Object get(int column) {
        return hasValue(column) ? JavaValues.read(this, column) : null;
    }

    public @Nullable Object get(String column) {
        return get(schema.indexOf(column));
    }

    public boolean getBoolean(int column) {
        return valueBits(column, schema.types[column] == ColumnType.BOOL, "a boolean") != 0;
    }

    public boolean getBoolean(String column) {
        return getBoolean(schema.indexOf(column));
    }

    /** Returns an integer of any width, a date as days since 1970, or a timestamp as microseconds since then. */
    public long getLong(int column) {
        ColumnType type = schema.types[column];
        return valueBits(column, type.isInteger() || type == ColumnType.DATE || type == ColumnType.TIMESTAMP, "a long");
    }

    public long getLong(String column) {
        return getLong(schema.indexOf(column));
    }

    /** Returns a float or a double. */
    public double getDouble(int column) {
        ColumnType type = schema.types[column];
        long bits = valueBits(column, type == ColumnType.DOUBLE || type == ColumnType.FLOAT, "a double");
        return type == ColumnType.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    public double getDouble(String column) {
        return getDouble(schema.indexOf(column));
    }

    public @Nullable String getString(int column) {
        checkType(column, schema.types[column].isText(), "a String");
        if (!hasValue(column)) {
            return null;
        }
        int start = start(column);
        return new String(bytes, start, end(column) - start, UTF_8);
    }

    public @Nullable String getString(String column) {
        return getString(schema.indexOf(column));
    }

    /** Returns a copy of a binary cell, or of a text cell's UTF-8. */
    public byte @Nullable [] getBytes(int column) {
        checkType(column, schema.variableRanks[column] >= 0, "bytes");
        return hasValue(column) ? Arrays.copyOfRange(bytes, start(column), end(column)) : null;
    }

    /** Returns where a cell starts in {@link #packedBytes()}. */
    @Internal
    public int offsetOf(int column) {
        return start(column);
    }

    /** Returns the number of bytes that a cell takes. */
    public int lengthOf(int column) {
        return end(column) - start(column);
    }

    /** Returns a hash of these cells that is the same in every JVM and release, whatever an integer's width. */
    public int hashOf(int[] columns) {
        long hash = 0;
        for (int column : columns) {
            hash = mix(hash + cellHash(column));
        }
        return (int) (hash >>> 32);
    }

    /** Returns what {@link #hashOf(int[])} gives for one integer cell. */
    public static int hashOf(long value) {
        return (int) (mix(value) >>> 32);
    }

    /** Returns whether an integer cell has this value. */
    public boolean holds(int column, long value) {
        return bits(column) == value && hasValue(column);
    }

    /** Returns what {@link #hashOf(int[])} gives for one text or binary cell. */
    public static int hashOf(byte[] value) {
        return hashOf(hashOfRange(value, 0, value.length));
    }

    /** Returns whether a text or binary cell has these bytes. */
    public boolean holds(int column, byte[] value) {
        return Arrays.equals(bytes, start(column), end(column), value, 0, value.length) && hasValue(column);
    }

    /** Returns a hash of the table and primary key, as stable as {@link #hashOf(int[])} and blind to the columns' order. */
    public int keyHash() {
        long hash = schema.table().hashCode();
        for (int column : schema.keys) {
            hash += mix(cellHash(column) + schema.column(column).name().hashCode());
        }
        return (int) (hash >>> 32);
    }

    /** Returns whether these cells equal the other row's, pair by pair. Paired columns must have the same type. */
    public boolean cellsEqual(int[] columns, PackedRow other, int[] otherColumns) {
        for (int i = 0; i < columns.length; i++) {
            int mine = columns[i];
            int theirs = otherColumns[i];
            boolean equal = schema.widths[mine] == 8
                    ? bits(mine) == other.bits(theirs)
                    : Arrays.equals(bytes, start(mine), end(mine), other.bytes, other.start(theirs), other.end(theirs));
            if (!equal || state(mine) != other.state(theirs)) {
                return false;
            }
        }
        return true;
    }

    /** Returns the primary key for a message, as in {@code (id='7')}. */
    public String describeKey() {
        return Arrays.stream(schema.keys)
                .mapToObj(i -> schema.column(i).name() + "=" + BadInputException.quote(get(i)))
                .collect(joining(", ", "(", ")"));
    }

    int state(int column) {
        return (bytes[Objects.checkIndex(column, schema.types.length) >> 2] >> ((column & 3) << 1)) & 3;
    }

    long bits(int column) {
        return Slots.get(bytes, schema.slots[column], schema.widths[column]);
    }

    int start(int column) {
        int rank = schema.variableRanks[column];
        if (rank < 0) {
            return schema.slots[column];
        }
        return rank == 0 ? schema.fixedSize : Slots.getInt(bytes, schema.slots[schema.variableColumns[rank - 1]]);
    }

    int end(int column) {
        int slot = schema.slots[column];
        return schema.variableRanks[column] < 0 ? slot + schema.widths[column] : Slots.getInt(bytes, slot);
    }

    private long cellHash(int column) {
        if (schema.variableRanks[column] < 0) {
            // A decimal's bytes depend on its scale, but the same number must reach the same subtask.
            return schema.types[column] == ColumnType.DECIMAL && get(column) instanceof BigDecimal number
                    ? number.stripTrailingZeros().unscaledValue().longValue()
                    : bits(column);
        }
        return hashOfRange(bytes, start(column), end(column));
    }

    private static long hashOfRange(byte[] bytes, int from, int end) {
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

    private long valueBits(int column, boolean rightType, String wanted) {
        checkType(column, rightType, wanted);
        if (!hasValue(column)) {
            throw new IllegalStateException("Column '%s' has no value in this row; ask hasValue first, or use get"
                    .formatted(schema.column(column).name()));
        }
        return bits(column);
    }

    private void checkType(int column, boolean rightType, String wanted) {
        if (!rightType) {
            throw new IllegalArgumentException(
                    "Column %s cannot be read as %s; use get".formatted(schema.column(column), wanted));
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof PackedRow that && Arrays.equals(bytes, that.bytes) && schema.equals(that.schema);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    /** Returns a JSON object of the cells that are not missing. */
    @Override
    public String toString() {
        return Json.print(Json.of(this));
    }
}
