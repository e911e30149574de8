package dev.sluice.sql;

import com.google.common.math.IntMath;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.TableSchema;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Maps column types between Flink SQL and Kudu. */
final class SqlTypes {
    static final int TIMESTAMP_PRECISION = 6;
    private static final int MILLISECOND_DIGITS = 3;
    private static final int LONGEST_VARCHAR = 65_535;

    private SqlTypes() {}

    static DataType toSql(Column column) {
        DataType type = switch (column.type()) {
            case BOOL -> DataTypes.BOOLEAN();
            case INT8 -> DataTypes.TINYINT();
            case INT16 -> DataTypes.SMALLINT();
            case INT32 -> DataTypes.INT();
            case INT64 -> DataTypes.BIGINT();
            case FLOAT -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case DECIMAL -> DataTypes.DECIMAL(column.size(), column.scale());
            case STRING -> DataTypes.STRING();
            case VARCHAR -> DataTypes.VARCHAR(column.size());
            case BINARY -> DataTypes.BYTES();
            case DATE -> DataTypes.DATE();
            case TIMESTAMP -> DataTypes.TIMESTAMP(TIMESTAMP_PRECISION);
        };
        return column.nullable() ? type : type.notNull();
    }

    static TableSchema toSchema(String table, RowType type, List<String> primaryKey) {
        return TableSchema.of(
                table,
                type.getFields().stream()
                        .map(SqlTypes::toColumn)
                        .map(column -> primaryKey.contains(column.name()) ? column.asKey() : column)
                        .toList());
    }

    static Column toColumn(RowType.RowField field) {
        LogicalType sql = field.getType();
        ColumnType type = switch (sql.getTypeRoot()) {
            case BOOLEAN -> ColumnType.BOOL;
            case TINYINT -> ColumnType.INT8;
            case SMALLINT -> ColumnType.INT16;
            case INTEGER -> ColumnType.INT32;
            case BIGINT -> ColumnType.INT64;
            case FLOAT -> ColumnType.FLOAT;
            case DOUBLE -> ColumnType.DOUBLE;
            case DECIMAL -> ColumnType.DECIMAL;
            case CHAR, VARCHAR ->
                LogicalTypeChecks.getLength(sql) <= LONGEST_VARCHAR ? ColumnType.VARCHAR : ColumnType.STRING;
            case BINARY, VARBINARY -> ColumnType.BINARY;
            case DATE -> ColumnType.DATE;
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> ColumnType.TIMESTAMP;
            default ->
                throw new ValidationException(
                        "Column '%s' is %s, and Kudu has no such type; cast it, to STRING for example"
                                .formatted(field.getName(), sql));
        };
        int size = switch (type) {
            case DECIMAL -> LogicalTypeChecks.getPrecision(sql);
            case VARCHAR -> LogicalTypeChecks.getLength(sql);
            default -> 0;
        };
        return new Column(
                field.getName(),
                type,
                size,
                type == ColumnType.DECIMAL ? LogicalTypeChecks.getScale(sql) : 0,
                sql.isNullable(),
                false);
    }

    /** Returns whether a type is a timestamp that shows less than Kudu stores and compares. */
    static boolean hidesDigits(LogicalType type) {
        return type.is(LogicalTypeFamily.TIMESTAMP) && LogicalTypeChecks.getPrecision(type) < TIMESTAMP_PRECISION;
    }

    /** Returns a time truncated to {@code precision} fractional digits. */
    static TimestampData cut(TimestampData time, int precision) {
        if (precision < MILLISECOND_DIGITS) {
            long millis = time.getMillisecond();
            return TimestampData.fromEpochMillis(
                    millis - Math.floorMod(millis, IntMath.pow(10, MILLISECOND_DIGITS - precision)));
        }
        int excess = time.getNanoOfMillisecond() % IntMath.pow(10, TimestampType.MAX_PRECISION - precision);
        return excess == 0
                ? time
                : TimestampData.fromEpochMillis(time.getMillisecond(), time.getNanoOfMillisecond() - excess);
    }

    static RowType rowType(DataType row) {
        return (RowType) row.getLogicalType();
    }

    static List<String> primaryKey(ResolvedSchema schema) {
        return schema.getPrimaryKey().map(UniqueConstraint::getColumns).orElse(List.of());
    }
}
