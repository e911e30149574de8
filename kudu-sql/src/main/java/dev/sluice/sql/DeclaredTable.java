package dev.sluice.sql;

import dev.sluice.core.Column;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.internal.KuduConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;

/** A Kudu table as a DDL statement describes it. */
record DeclaredTable(KuduCluster kudu, String name, RowType type, List<String> primaryKey) {
    TableSchema schema() {
        return SqlTypes.toSchema(name, type, primaryKey);
    }

    boolean exists() {
        return KuduConnection.briefly(kudu, connection -> connection.client().tableExists(name));
    }

    /** Returns whether the table has a row, or may have one that this user is not allowed to read. */
    boolean mayHaveRows() {
        return KuduConnection.briefly(kudu, connection -> {
            KuduScanner scanner = connection
                    .client()
                    .newScannerBuilder(connection.open(name))
                    .setProjectedColumnIndexes(List.of(0))
                    .limit(1)
                    .build();
            try {
                while (scanner.hasMoreRows()) {
                    if (scanner.nextRows().hasNext()) {
                        return true;
                    }
                }
                return false;
            } catch (KuduException e) {
                if (e.getStatus().isNotAuthorized()) {
                    return true;
                }
                throw e;
            }
        });
    }

    /**
     * Returns the table's schema in Kudu, and refuses a declaration that disagrees with it. The declaration may leave
     * columns out.
     */
    TableSchema checkedSchema(boolean reading) {
        TableSchema actual = kudu.schemas().schemaOf(name);
        List<String> problems = new ArrayList<>();
        for (RowType.RowField field : type.getFields()) {
            int index = actual.find(field.getName());
            if (index < 0) {
                problems.add("it has no column '%s', only %s".formatted(field.getName(), actual.names()));
            } else if (!agree(SqlTypes.toColumn(field), actual.column(index), reading)) {
                problems.add("column '%s' is declared as %s but is %s"
                        .formatted(field.getName(), field.getType(), SqlTypes.toSql(actual.column(index))));
            }
        }
        if (!primaryKey.isEmpty() && !Set.copyOf(primaryKey).equals(Set.copyOf(actual.keyNames()))) {
            problems.add("the primary key is declared as %s but is %s".formatted(primaryKey, actual.keyNames()));
        }
        if (!problems.isEmpty()) {
            throw new ValidationException(
                    "The DDL disagrees with Kudu's table '%s': %s. Correct the DDL, or use the Kudu catalog"
                            .formatted(name, String.join("; ", problems)));
        }
        return actual;
    }

    private static boolean agree(Column declared, Column actual, boolean reading) {
        boolean sameType = declared.hasSameTypeAs(actual)
                || (declared.type().isText() && actual.type().isText());
        // Flink does not look for nulls in a column that is declared to have none.
        return sameType && !(reading && actual.nullable() && !declared.nullable());
    }
}
