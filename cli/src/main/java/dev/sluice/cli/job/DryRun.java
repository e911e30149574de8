package dev.sluice.cli.job;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.ReplaceTableAsOperation;
import org.apache.flink.table.operations.ShowOperation;
import org.apache.flink.table.operations.SinkModifyOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.CreateViewOperation;

/** Takes a script's statements in turn. It plans queries and inserts, and runs only what changes nothing but the session. */
final class DryRun {
    enum Outcome {
        CHECKED(""),
        IS_A_SET(", which is a statement set"),
        READS_A_NEW_TABLE(", which reads a table that an earlier insert would create"),
        CHANGES_A_CATALOG(" and all after it, since it would change a table or a catalog");

        /** Why the statement was not checked, in words that follow its line's number. */
        final String explanation;

        Outcome(String explanation) {
            this.explanation = explanation;
        }
    }

    private final TableEnvironmentImpl sql;
    /** The Kudu tables of the inserts so far. An insert into a missing one can be planned only if it would create it. */
    private final Set<String> written = new HashSet<>();

    DryRun(TableEnvironment session) {
        sql = (TableEnvironmentImpl) session;
    }

    /** Throws if the statement is wrong. */
    Outcome check(String statement) {
        try {
            return plan(statement);
        } catch (RuntimeException e) {
            String reason = Failures.explain(e);
            if (written.stream().anyMatch(table -> reason.contains("has no table '" + table + "'"))) {
                return Outcome.READS_A_NEW_TABLE;
            }
            throw e;
        }
    }

    private Outcome plan(String statement) {
        Operation operation = sql.getParser().parse(statement).get(0);
        if (operation instanceof QueryOperation) {
            sql.explainSql(statement);
        } else if (operation instanceof ModifyOperation insert
                && !(operation instanceof CreateTableASOperation || operation instanceof ReplaceTableAsOperation)) {
            // explainSql would create a missing table, and a compiled plan hides from the sink whether rows change.
            sql.getPlanner().translate(List.of(insert));
            if (insert instanceof SinkModifyOperation sink) {
                written.add(kuduNameOf(sink.getContextResolvedTable()));
            }
        } else if (changesOnlyTheSession(operation)) {
            sql.executeSql(statement);
        } else if (!(operation instanceof ShowOperation)) {
            return operation instanceof StatementSetOperation ? Outcome.IS_A_SET : Outcome.CHANGES_A_CATALOG;
        }
        return Outcome.CHECKED;
    }

    private boolean changesOnlyTheSession(Operation operation) {
        return operation instanceof CreateTableOperation table
                ? table.isTemporary()
                        || table.getTableIdentifier()
                                .getCatalogName()
                                .equals(sql.getConfig().get(TableConfigOptions.TABLE_CATALOG_NAME))
                : operation instanceof CreateViewOperation
                        || operation instanceof CreateCatalogOperation
                        || operation instanceof UseOperation;
    }

    private static String kuduNameOf(ContextResolvedTable table) {
        return table.getResolvedTable()
                .getOptions()
                .getOrDefault("kudu.table", table.getIdentifier().getObjectName());
    }
}
