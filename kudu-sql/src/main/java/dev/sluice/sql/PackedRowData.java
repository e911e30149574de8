package dev.sluice.sql;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.math.BigDecimal;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.variant.Variant;
import org.jspecify.annotations.Nullable;

/**
 * A packed row seen as Flink SQL's row, without a copy. A cell without a value is null.
 *
 * <p>Flink 1.20 lacks {@link Variant}, so reflection on this class's methods fails there. Reading a serializable lambda
 * reflects on the class that declares it, so this class must declare none.
 */
final class PackedRowData implements RowData {
    /** Turns packed rows into rows of a declared type, matching columns by name. Not thread-safe. */
    static final class Viewer implements Serializable {
        private static final long serialVersionUID = 1L;

        private final ImmutableList<String> names;
        private final ImmutableList<String> required;
        private transient @Nullable TableSchema schema;
        private transient int @Nullable [] columns;

        Viewer(RowType type) {
            names = ImmutableList.copyOf(type.getFieldNames());
            required = type.getFields().stream()
                    .filter(field -> !field.getType().isNullable())
                    .map(RowType.RowField::getName)
                    .collect(ImmutableList.toImmutableList());
        }

        @SuppressWarnings("ReferenceEquality") // Rows of one source share their schema, and comparing two is slow.
        RowData view(PackedRow row) {
            if (columns == null || row.schema() != schema) {
                checkArgument(
                        row.schema().names().containsAll(required),
                        "The input has the columns %s, but %s are declared NOT NULL; add the rest, or declare them nullable",
                        row.schema().names(),
                        required);
                schema = row.schema();
                columns = names.stream().mapToInt(schema::find).toArray();
            }
            return new PackedRowData(row, columns);
        }
    }

    private final PackedRow row;
    private final int[] columns;
    private RowKind kind = RowKind.INSERT;

    private PackedRowData(PackedRow row, int[] columns) {
        this.row = row;
        this.columns = columns;
    }

    @Override
    public int getArity() {
        return columns.length;
    }

    @Override
    public RowKind getRowKind() {
        return kind;
    }

    @Override
    public void setRowKind(RowKind newKind) {
        kind = newKind;
    }

    @Override
    public boolean isNullAt(int field) {
        return columns[field] < 0 || !row.hasValue(columns[field]);
    }

    @Override
    public boolean getBoolean(int field) {
        return !isNullAt(field) && row.getBoolean(columns[field]);
    }

    @Override
    public byte getByte(int field) {
        return (byte) getLong(field);
    }

    @Override
    public short getShort(int field) {
        return (short) getLong(field);
    }

    @Override
    public int getInt(int field) {
        return (int) getLong(field);
    }

    /**
     * Flink reads a {@code NOT NULL} field without checking for null, even from a delete that holds only its key, so
     * each getter returns a zero value for an absent cell.
     */
    @Override
    public long getLong(int field) {
        return isNullAt(field) ? 0 : row.getLong(columns[field]);
    }

    @Override
    public float getFloat(int field) {
        return (float) getDouble(field);
    }

    @Override
    public double getDouble(int field) {
        return isNullAt(field) ? 0 : row.getDouble(columns[field]);
    }

    @Override
    public StringData getString(int field) {
        return isNullAt(field)
                ? BinaryStringData.EMPTY_UTF8
                : StringData.fromBytes(
                        RowBytes.of(row),
                        RowBytes.offsetOf(row, columns[field]),
                        RowBytes.lengthOf(row, columns[field]));
    }

    @Override
    public DecimalData getDecimal(int field, int precision, int scale) {
        BigDecimal value = isNullAt(field) ? BigDecimal.ZERO : (BigDecimal) row.get(columns[field]);
        return requireNonNull(DecimalData.fromBigDecimal(value, precision, scale));
    }

    @Override
    public TimestampData getTimestamp(int field, int precision) {
        long micros = getLong(field);
        TimestampData time =
                TimestampData.fromEpochMillis(Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
        return precision < SqlTypes.TIMESTAMP_PRECISION ? SqlTypes.cut(time, precision) : time;
    }

    @Override
    public byte[] getBinary(int field) {
        return isNullAt(field) ? new byte[0] : requireNonNull(row.getBytes(columns[field]));
    }

    @Override
    public <T> RawValueData<T> getRawValue(int field) {
        throw noSuchType();
    }

    @Override
    public ArrayData getArray(int field) {
        throw noSuchType();
    }

    @Override
    public MapData getMap(int field) {
        throw noSuchType();
    }

    @Override
    public RowData getRow(int field, int arity) {
        throw noSuchType();
    }

    @Override
    public Variant getVariant(int field) {
        throw noSuchType();
    }

    private static UnsupportedOperationException noSuchType() {
        return new UnsupportedOperationException("Kudu has no nested types");
    }

    @Override
    public String toString() {
        return kind.shortString() + row;
    }
}
