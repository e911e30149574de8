package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * An immutable, typed row in one byte array. Each cell is a value, null, or <em>missing</em>, which tells a writer to
 * leave the stored cell as it is.
 *
 * <p>The getters that return objects give null for a cell without a value; the primitive ones refuse such a cell.
 */
@PublicEvolving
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

    public TableSchema schema() {
        return schema;
    }

    /** Returns a builder that starts with this row's cells. */
    public RowBuilder toBuilder() {
        return toBuilder(schema);
    }

    /** Copies this row's cells into a builder for a schema that starts with this row's columns. */
    private RowBuilder toBuilder(TableSchema wider) {
        RowBuilder builder = new RowBuilder(wider);
        for (int i = 0; i < schema.size(); i++) {
            builder.copy(i, this, i);
        }
        return builder;
    }

    /**
     * Returns this row with one cell set. If the row's schema has no column of that name, the new row's schema gains
     * it.
     */
    public PackedRow with(Column column, @Nullable Object value) {
        return toBuilder(schema.with(column)).set(column.name(), value).build();
    }

    /** Returns this row with every cell missing but those of the primary key. */
    public PackedRow onlyKey() {
        RowBuilder builder = new RowBuilder(schema);
        for (int key : schema.keys) {
            builder.copy(key, this, key);
        }
        return builder.build();
    }

    public boolean hasValue(String column) {
        return hasValue(schema.indexOf(column));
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

    /** Returns an integer of up to 32 bits. */
    public int getInt(int column) {
        ColumnType type = schema.types[column];
        return (int) valueBits(column, type.isInteger() && type != ColumnType.INT64, "an int");
    }

    public int getInt(String column) {
        return getInt(schema.indexOf(column));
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

    public float getFloat(int column) {
        return Float.intBitsToFloat((int) valueBits(column, schema.types[column] == ColumnType.FLOAT, "a float"));
    }

    public float getFloat(String column) {
        return getFloat(schema.indexOf(column));
    }

    public @Nullable BigDecimal getDecimal(int column) {
        checkType(column, schema.types[column] == ColumnType.DECIMAL, "a BigDecimal");
        return (BigDecimal) get(column);
    }

    public @Nullable BigDecimal getDecimal(String column) {
        return getDecimal(schema.indexOf(column));
    }

    public @Nullable LocalDate getDate(int column) {
        checkType(column, schema.types[column] == ColumnType.DATE, "a LocalDate");
        return (LocalDate) get(column);
    }

    public @Nullable LocalDate getDate(String column) {
        return getDate(schema.indexOf(column));
    }

    public @Nullable Instant getInstant(int column) {
        checkType(column, schema.types[column] == ColumnType.TIMESTAMP, "an Instant");
        return (Instant) get(column);
    }

    public @Nullable Instant getInstant(String column) {
        return getInstant(schema.indexOf(column));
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

    public byte @Nullable [] getBytes(String column) {
        return getBytes(schema.indexOf(column));
    }

    /**
     * Returns the row as a new POJO or record, whose fields are matched to columns as {@link TableSchema#match} does. A
     * field may have any class that {@link RowBuilder#set(int, Object)} takes, but a number's class must hold every
     * value of its column. A missing cell reads as null.
     *
     * @throws IllegalArgumentException if a field has no column, or the wrong class for it
     * @throws BadInputException if a field cannot hold this row's cell, as an enum cannot hold an unknown name
     */
    public <T> T as(Class<T> type) {
        return schema.readerOf(type).apply(this);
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
            throw new IllegalArgumentException("Column %s cannot be read as %s; use get, or the getter of a %s"
                    .formatted(
                            schema.column(column),
                            wanted,
                            schema.types[column].javaClass().getSimpleName()));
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
