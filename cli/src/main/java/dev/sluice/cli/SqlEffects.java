package dev.sluice.cli;

import java.util.concurrent.ExecutionException;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.operations.CallProcedureOperation;
import org.apache.flink.table.operations.CompileAndExecutePlanOperation;
import org.apache.flink.table.operations.CreateTableASOperation;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.operations.StatementSetOperation;
import org.apache.flink.table.operations.TruncateTableOperation;
import org.apache.flink.table.operations.command.ExecutePlanOperation;
import org.apache.flink.table.operations.ddl.AlterTableOperation;
import org.apache.flink.table.operations.ddl.CompilePlanOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropTableOperation;

/** What a SQL statement leaves behind, which decides whether a script that resumes must run it again. */
final class SqlEffects {
    private SqlEffects() {}

    static Operation parse(String statement, TableEnvironment sql) {
        return ((TableEnvironmentInternal) sql).getParser().parse(statement).get(0);
    }

    /** Returns whether the statement runs a job, or changes anything that a new session would still find changed. */
    static boolean outlastsSession(Operation operation, TableEnvironment sql) {
        if (operation instanceof CreateTableOperation create) {
            return !create.isTemporary() && isStored(create.getTableIdentifier(), sql);
        }
        if (operation instanceof DropTableOperation drop) {
            return !drop.isTemporary() && isStored(drop.getTableIdentifier(), sql);
        }
        if (operation instanceof AlterTableOperation alter) {
            return isStored(alter.getTableIdentifier(), sql);
        }
        return operation instanceof ModifyOperation
                || operation instanceof QueryOperation
                || operation instanceof StatementSetOperation
                || operation instanceof TruncateTableOperation
                || operation instanceof CallProcedureOperation
                || operation instanceof CompilePlanOperation
                || operation instanceof ExecutePlanOperation
                || operation instanceof CompileAndExecutePlanOperation;
    }

    /**
     * Runs only the insert of a {@code CREATE TABLE AS} whose table an earlier run has stored. Returns false for any
     * other statement.
     */
    static boolean fillCreatedTable(Operation operation, TableEnvironment sql)
            throws ExecutionException, InterruptedException {
        if (!(operation instanceof CreateTableASOperation create
                && outlastsSession(create.getCreateTableOperation(), sql))) {
            return false;
        }
        TableEnvironmentInternal session = (TableEnvironmentInternal) sql;
        session.executeInternal(create.toSinkModifyOperation(session.getCatalogManager()))
                .await();
        return true;
    }

    /** Declares the table of a finished {@code CREATE TABLE AS} again, if only the last session knew it. */
    static void declareAgain(String statement, TableEnvironment sql) {
        // Only a CREATE is parsed, since other finished statements, such as an applied
        // ALTER TABLE, may no longer parse.
        if (statement.matches("(?is)CREATE\\b.*")
                && parse(statement, sql) instanceof CreateTableASOperation create
                && !outlastsSession(create.getCreateTableOperation(), sql)) {
            ((TableEnvironmentInternal) sql).executeInternal(create.getCreateTableOperation());
        }
    }

    private static boolean isStored(ObjectIdentifier table, TableEnvironment sql) {
        return sql.getCatalog(table.getCatalogName())
                // Kudu's catalog is a subclass of this one, but keeps its tables in Kudu.
                .filter(catalog -> catalog.getClass() != GenericInMemoryCatalog.class)
                .isPresent();
    }
}
