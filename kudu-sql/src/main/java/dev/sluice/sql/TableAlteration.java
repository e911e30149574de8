package dev.sluice.sql;

import dev.sluice.kudu.internal.KuduTypes;
import java.util.List;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.TableChange;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.AlterTableOptions;

/** Translates {@code ALTER TABLE} into one request to Kudu, which applies all of it or nothing. */
final class TableAlteration {
    private TableAlteration() {}

    static AlterTableOptions of(String table, List<TableChange> changes) {
        AlterTableOptions alteration = new AlterTableOptions();
        for (TableChange change : changes) {
            if (change instanceof TableChange.AddColumn added) {
                alteration.addColumn(toKudu(table, added));
            } else if (change instanceof TableChange.DropColumn dropped) {
                alteration.dropColumn(dropped.getColumnName());
            } else if (change instanceof TableChange.ModifyColumnName renamed) {
                alteration.renameColumn(renamed.getOldColumnName(), renamed.getNewColumnName());
            } else {
                throw unsupported(table);
            }
        }
        return alteration;
    }

    static ValidationException unsupported(String table) {
        return new ValidationException(
                "ALTER TABLE can only add, drop and rename the columns of Kudu's table '%s'; for anything else use Impala or the kudu tool"
                        .formatted(table));
    }

    private static ColumnSchema toKudu(String table, TableChange.AddColumn added) {
        var column = added.getColumn();
        KuduOptions.refuseIf(
                !column.isPhysical(),
                "Kudu cannot store column '%s' with table '%s'; use CREATE TEMPORARY TABLE"
                        .formatted(column.getName(), table));
        LogicalType type = column.getDataType().getLogicalType();
        KuduOptions.refuseIf(
                !type.isNullable(),
                "The rows of table '%s' have no value for a new column; declare '%s' nullable"
                        .formatted(table, column.getName()));
        KuduOptions.refuseIf(
                added.getPosition() != null,
                "Kudu adds column '%s' at the end of table '%s'; leave out FIRST and AFTER"
                        .formatted(column.getName(), table));
        return KuduTypes.toKudu(SqlTypes.toColumn(new RowType.RowField(column.getName(), type)))
                .comment(TimestampComments.commentOf(column))
                .build();
    }
}
