package dev.sluice.kudu.internal;

import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.time.Instant;
import java.time.LocalDate;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.ColumnTypeAttributes;
import org.apache.kudu.Type;
import org.apache.kudu.client.KuduTable;
import org.jspecify.annotations.Nullable;

/** Maps columns and their defaults between Kudu's client and Sluice. */
public final class KuduTypes {
    private KuduTypes() {}

    public static TableSchema schemaOf(KuduTable table) {
        return TableSchema.of(
                table.getName(),
                table.getSchema().getColumns().stream().map(KuduTypes::fromKudu).toList());
    }

    static Column fromKudu(ColumnSchema column) {
        ColumnType type = column.getType() == Type.UNIXTIME_MICROS
                ? ColumnType.TIMESTAMP
                : ColumnType.valueOf(column.getType().name());
        ColumnTypeAttributes attributes = column.getTypeAttributes();
        int size = switch (type) {
            case DECIMAL -> attributes.getPrecision();
            case VARCHAR -> attributes.getLength();
            default -> 0;
        };
        return new Column(
                column.getName(),
                type,
                size,
                type == ColumnType.DECIMAL ? attributes.getScale() : 0,
                column.isNullable(),
                column.isKey());
    }

    public static ColumnSchema.ColumnSchemaBuilder toKudu(Column column) {
        Type type = column.type() == ColumnType.TIMESTAMP
                ? Type.UNIXTIME_MICROS
                : Type.valueOf(column.type().name());
        ColumnSchema.ColumnSchemaBuilder builder = new ColumnSchema.ColumnSchemaBuilder(column.name(), type)
                .key(column.key())
                .nullable(column.nullable());
        ColumnTypeAttributes.ColumnTypeAttributesBuilder attributes =
                new ColumnTypeAttributes.ColumnTypeAttributesBuilder();
        return switch (column.type()) {
            case DECIMAL ->
                builder.typeAttributes(attributes
                        .precision(column.size())
                        .scale(column.scale())
                        .build());
            case VARCHAR ->
                builder.typeAttributes(attributes.length(column.size()).build());
            default -> builder;
        };
    }

    /** Returns a cell as Kudu's client takes a column's default. */
    public static @Nullable Object toKuduDefault(PackedRow row, int column) {
        Object value = row.get(column);
        if (value instanceof Instant) {
            return row.getLong(column);
        }
        return value instanceof LocalDate date ? java.sql.Date.valueOf(date) : value;
    }

    /** Returns a cell as Kudu's client takes it in a predicate. Dates go as days, which no time zone can shift. */
    public static @Nullable Object toKuduOperand(PackedRow row, int column) {
        return row.get(column) instanceof LocalDate date
                ? (Object) (int) date.toEpochDay()
                : toKuduDefault(row, column);
    }

    /** Returns what each cell of a new row is when nothing sets it: the default, else null, else missing. */
    static PackedRow defaultsOf(KuduTable table, TableSchema schema) {
        RowBuilder row = new RowBuilder(schema);
        for (int i = 0; i < schema.size(); i++) {
            Object value = table.getSchema().getColumnByIndex(i).getDefaultValue();
            if (value instanceof Long number) {
                row.setLong(i, number);
            } else if (value != null || schema.column(i).nullable()) {
                row.set(i, value);
            }
        }
        return row.build();
    }
}
