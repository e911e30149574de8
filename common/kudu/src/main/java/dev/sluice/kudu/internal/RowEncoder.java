package dev.sluice.kudu.internal;

import com.google.common.collect.ForwardingList;
import dev.sluice.core.PackedRow;
import java.math.BigDecimal;
import java.util.List;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.PartialRow;
import org.jspecify.annotations.Nullable;

/**
 * Turns packed rows into the Kudu client's rows. Thread-safe.
 *
 * <p>The client's setters read a date in the JVM's time zone, cut a varchar by UTF-16 units, and search all columns for
 * each null. So the rows are built on a stand-in schema that has the same bytes on the wire and none of those habits.
 */
public final class RowEncoder {
    private final Schema standIn;

    public RowEncoder(Schema schema) {
        standIn = new StandIn(schema);
    }

    /** Encodes a row whose columns are the table's own, leaving missing cells unset. */
    public PartialRow encode(PackedRow row) {
        return encode(row, standIn.getColumnCount());
    }

    public PartialRow encodeKey(PackedRow row) {
        return encode(row, standIn.getPrimaryKeyColumnCount());
    }

    private PartialRow encode(PackedRow row, int columns) {
        PartialRow out = new PartialRow(standIn);
        for (int i = 0; i < columns; i++) {
            if (row.hasValue(i)) {
                switch (row.schema().column(i).type()) {
                    case BOOL -> out.addBoolean(i, row.getBoolean(i));
                    case INT8 -> out.addByte(i, (byte) row.getLong(i));
                    case INT16 -> out.addShort(i, (short) row.getLong(i));
                    case INT32, DATE -> out.addInt(i, (int) row.getLong(i));
                    case INT64, TIMESTAMP -> out.addLong(i, row.getLong(i));
                    case FLOAT -> out.addFloat(i, (float) row.getDouble(i));
                    case DOUBLE -> out.addDouble(i, row.getDouble(i));
                    case DECIMAL -> out.addDecimal(i, (BigDecimal) row.get(i));
                    case STRING, VARCHAR -> out.addStringUtf8(i, row.getBytes(i));
                    case BINARY -> out.addBinary(i, row.getBytes(i));
                }
            } else if (row.isNull(i)) {
                out.setNull(i);
            }
        }
        return out;
    }

    private static final class StandIn extends Schema {
        private final Schema original;
        private final List<ColumnSchema> columns;

        StandIn(Schema original) {
            super(
                    original.getColumns().stream().map(StandIn::plain).toList(),
                    original.hasColumnIds()
                            ? original.getColumns().stream()
                                    .map(column -> original.getColumnId(column.getName()))
                                    .toList()
                            : null);
            this.original = original;
            List<ColumnSchema> listed = super.getColumns();
            columns = new ForwardingList<>() {
                @Override
                protected List<ColumnSchema> delegate() {
                    return listed;
                }

                @Override
                public int indexOf(@Nullable Object column) {
                    return column instanceof ColumnSchema own ? getColumnIndex(own.getName()) : -1;
                }
            };
        }

        private static ColumnSchema plain(ColumnSchema column) {
            if (column.getType() != Type.DATE && column.getType() != Type.VARCHAR) {
                return column;
            }
            return new ColumnSchema.ColumnSchemaBuilder(
                            column.getName(), column.getType() == Type.DATE ? Type.INT32 : Type.STRING)
                    .key(column.isKey())
                    .nullable(column.isNullable())
                    .build();
        }

        @Override
        public List<ColumnSchema> getColumns() {
            return columns;
        }

        /** An operation takes a row only if the row's schema says that it equals the table's. */
        @Override
        public boolean equals(@Nullable Object other) {
            return this == other || original.equals(other);
        }

        @Override
        public int hashCode() {
            return original.hashCode();
        }
    }
}
