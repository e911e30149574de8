package dev.sluice.sql;

import dev.sluice.core.Column;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.RowType;

/** A Kudu table as a DDL statement describes it. */
record DeclaredTable(KuduCluster kudu, String name, RowType type, List<String> primaryKey) {
    TableSchema schema() {
        return SqlTypes.toSchema(name, type, primaryKey);
    }

    /** Returns the table's schema in Kudu, and refuses a declaration that disagrees with it. The declaration may leave columns out. */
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
