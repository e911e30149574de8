package dev.sluice.sql;

import dev.sluice.core.options.Options;
import dev.sluice.sink.KuduSinkOptions;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.api.config.OptimizerConfigOptions.NonDeterministicUpdateStrategy;
import org.apache.flink.types.RowKind;
import org.slf4j.LoggerFactory;

/**
 * Refuses the plans with which a statement would leave a wrong table.
 *
 * @param session the settings of the SQL session
 */
record PlanChecks(DeclaredTable table, ReadableConfig options, ReadableConfig session) {
    private static final ConfigOption<NonDeterministicUpdateStrategy> LOOKUP_STRATEGY =
            OptimizerConfigOptions.TABLE_OPTIMIZER_NONDETERMINISTIC_UPDATE_STRATEGY;

    /** Checks a plan whose rows say by their {@link RowKind} what to do. */
    void checkChangelog(SinkInput input, List<String> writtenColumns) {
        checkNullsAreWritten();
        if (table.primaryKey().isEmpty() && (input.shuffles() || input.hasUnion())) {
            // Flink puts such changes back in order only for a key that it knows of.
            refuseNewJob(
                    session,
                    "The statement updates table '%s', and without a declared key an old row's delete can overtake the new row; add PRIMARY KEY (`%s`) NOT ENFORCED to the DDL"
                            .formatted(
                                    table.name(),
                                    String.join(
                                            "`, `", table.checkedSchema(false).keyNames())));
        }
        if (losesDeletesToLookups(input)) {
            refuseNewJob(
                    session,
                    "The statement looks up changing rows for table '%s', and Flink loses a delete if the looked-up row has changed since the insert. Use a LEFT JOIN with no WHERE on its result, and set '%s' to 'TRY_RESOLVE'. If the looked-up rows never change, set it to 'IGNORE' instead"
                            .formatted(table.name(), LOOKUP_STRATEGY.key()));
        }
        if (!options.get(KuduOptions.KEEP_UNREAD_ROWS) && dropsDeletesOfUnreadRows(input, writtenColumns)) {
            refuseNewJob(
                    session,
                    "Table '%s' may hold rows that this job will not read, and Flink's plan drops the delete of such a row. Carry the operation in a column, with 'delimited-cdc.operation-column' and '%s'. For a plain copy, with no lookup, it is enough to give the source the table's primary key. If the source holds each row's whole history, or such rows may stay, set '%s' = 'true'"
                            .formatted(
                                    table.name(),
                                    KuduOptions.OPERATION_COLUMN.key(),
                                    KuduOptions.KEEP_UNREAD_ROWS.key()));
        }
    }

    /** Checks a plan whose rows say in a column what to do. Flink takes them for inserts, whose order it need not keep. */
    void checkOperations(SinkInput input) {
        checkNullsAreWritten();
        KuduOptions.refuseIf(
                (input.shuffles() || input.unitesOneSource())
                        && options.getOptional(KuduOptions.VERSION_COLUMN).isEmpty(),
                "The statement shuffles its rows, or splits and unites them, on their way to table '%s', so two operations on one key can change places; use only expressions and lookup joins at the source's parallelism, or set '%s'"
                        .formatted(table.name(), KuduOptions.VERSION_COLUMN.key()));
        KuduOptions.refuseIf(
                input.filters() && !options.get(KuduOptions.ALLOW_FILTERS),
                "The statement filters the operations for table '%s' with a WHERE or an inner join, so a row would stay when its delete or update does not pass. Use a LEFT JOIN, and CASE WHEN condition THEN operation ELSE 'D' END. If the filter reads only the key, or such rows may stay, set '%s' = 'true'"
                        .formatted(table.name(), KuduOptions.ALLOW_FILTERS.key()));
    }

    private void checkNullsAreWritten() {
        KuduOptions.refuseIf(
                Options.get(KuduOptions.SINK.forBuilder(options), KuduSinkOptions.NULLS_ARE_MISSING),
                "The statement changes rows of table '%s', and with 'sink.nulls-are-missing' a value that became null would stay; remove the option, and leave the columns out of the column list instead"
                        .formatted(table.name()));
    }

    /**
     * Refuses a new job, but only warns about one that resumes. A job with state must be able to go on, and a corrected
     * plan could not read that state.
     */
    static void refuseNewJob(ReadableConfig session, String problem) {
        KuduOptions.refuseIf(
                session.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isEmpty(), problem);
        LoggerFactory.getLogger(PlanChecks.class).warn("Resuming a job that could not start afresh. {}", problem);
    }

    /**
     * Returns whether the plan can lose a delete in a lookup join. A delete that finds a different row than its insert
     * did can be filtered out, or match nothing in Flink's state.
     */
    private boolean losesDeletesToLookups(SinkInput input) {
        // IGNORE is Flink's default, so it counts only where the user has written it.
        Optional<NonDeterministicUpdateStrategy> chosen = session.getOptional(LOOKUP_STRATEGY);
        if (!input.repeatsLookups() || chosen.equals(Optional.of(NonDeterministicUpdateStrategy.IGNORE))) {
            return false;
        }
        // With TRY_RESOLVE, Flink gives a retraction the right columns, but does not make
        // sure that it passes a filter.
        return input.filtersAfterRepeatedLookup() || (input.isMaterialized() && chosen.isEmpty());
    }

    private boolean dropsDeletesOfUnreadRows(SinkInput input, List<String> writtenColumns) {
        if (!input.copiesRows()
                || !(input.isNormalized() || input.isMaterialized() || input.keepsLookups())
                || !table.exists()) {
            return false;
        }
        // A statement that writes only some columns, under a key that it derives itself, does not copy its source.
        if (input.isMaterialized()
                && writtenColumns.size() < table.checkedSchema(false).size()) {
            return false;
        }
        return isPlannedAgainAtFailover() || table.mayHaveRows();
    }

    /**
     * Returns whether the job is planned again at failover, as in application mode with high availability. Such a job
     * would pass the check while its table is empty, and fail it when it has to recover.
     */
    private boolean isPlannedAgainAtFailover() {
        return "embedded".equals(session.get(DeploymentOptions.TARGET))
                && !session.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("none");
    }
}
