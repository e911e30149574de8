package dev.sluice.cli;

import dev.sluice.cli.job.Settings;
import dev.sluice.cli.job.SqlScript;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.LocalStreamEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.jspecify.annotations.Nullable;

/**
 * Runs a SQL script in this JVM. A statement that writes is run like any job, with saved state. A script that resumes
 * declares its tables again, skips the earlier statements whose effects have lasted, and continues with the one that
 * was running.
 */
final class LocalSqlRun {
    /** A checkpoint interval that no run reaches, so that the only checkpoint is the final one. */
    private static final Duration ONLY_AT_THE_END = Duration.ofDays(10_000);

    private final SqlScript script;
    private final Settings settings;
    private final SavedState state;
    private final LocalRun run;
    private final CompletableFuture<?> stop;
    private final SortedSet<Integer> done = new TreeSet<>();
    private int current;
    private boolean writes;
    private volatile boolean interrupted;

    /** The statement that the last run left unfinished. It is null once this run has started it again. */
    private @Nullable Resumption resumption;

    private record Resumption(int statement, String checkpoint) {}

    LocalSqlRun(SqlScript script, Settings settings, SavedState state, PrintWriter err, CompletableFuture<?> stop) {
        this.script = script;
        this.settings = settings;
        this.state = state;
        this.stop = stop;
        run = new LocalRun(script, settings, state, err);
    }

    /** Runs until the script ends, fails or is stopped. */
    void perform() throws Exception {
        Configuration flink = run.configuration();
        Optional<ScriptProgress> progress = ScriptProgress.read(state.folder());
        if (progress.isEmpty()) {
            state.clear();
        }
        Optional<String> checkpoint = state.resumePoint(flink);
        if (checkpoint.isPresent() && progress.isPresent()) {
            resumption = new Resumption(progress.get().running(), checkpoint.get());
            done.addAll(progress.get().done());
            run.announceResumption();
        }
        script.run(flink, settings, Environment::new, this::execute);
        if (interrupted) {
            if (resumption == null) {
                state.discard();
            }
            throw new Interrupted();
        }
        run.finish();
    }

    private boolean execute(int number, String statement, StreamTableEnvironment sql) throws Exception {
        if (done.contains(number)) {
            SqlEffects.declareAgain(statement, sql);
            return true;
        }
        if (stop.isDone()) {
            interrupted = true;
            return false;
        }
        Operation operation = SqlEffects.parse(statement, sql);
        boolean lasts = SqlEffects.outlastsSession(operation, sql);
        current = number;
        writes = !(operation instanceof QueryOperation);
        try {
            if (resumption == null
                    || resumption.statement() != number
                    || !SqlEffects.fillCreatedTable(operation, sql)) {
                SqlScript.execute(statement, sql, true);
            }
        } catch (Exception e) {
            // Cancelling a job makes its statement fail, which is not an error.
            if (!stop.isDone() || (writes && !interrupted)) {
                throw e;
            }
            interrupted = true;
        }
        if (lasts) {
            done.add(number);
        }
        return !interrupted && !state.isSaved();
    }

    /**
     * Intercepts each statement's job. Flink's planner hands the job to the environment, which is the only place that
     * sees it before it runs.
     */
    private final class Environment extends LocalStreamEnvironment {
        private boolean resumable;

        Environment(Configuration flink) {
            super(flink);
        }

        @Override
        public StreamGraph generateStreamGraph(List<Transformation<?>> sinks) {
            boolean streams = configuration.get(ExecutionOptions.RUNTIME_MODE) != RuntimeExecutionMode.BATCH;
            boolean isBoundedAndReadsKafka = isBoundedAndReadsKafka(sinks);
            resumable = writes && streams && !isBoundedAndReadsKafka;
            if (!streams || !isBoundedAndReadsKafka) {
                return super.generateStreamGraph(sinks);
            }
            // Flink's bounded Kafka source never ends once it is restored. The statement must therefore start again
            // from its first offsets, so no checkpoint may commit later ones.
            Duration usual = configuration.get(CheckpointingOptions.CHECKPOINTING_INTERVAL);
            configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, ONLY_AT_THE_END);
            try {
                return super.generateStreamGraph(sinks);
            } finally {
                configuration.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, usual);
            }
        }

        @Override
        public JobClient executeAsync(StreamGraph graph) throws Exception {
            JobClient job = start(graph);
            if (resumable) {
                run.follow(job, stop);
            } else {
                var unused = stop.thenRun(() -> cancel(job));
                if (writes) {
                    run.follow(job, new CompletableFuture<>());
                }
            }
            if (writes && !state.isSaved()) {
                state.clear();
            }
            return job;
        }

        private JobClient start(StreamGraph graph) throws Exception {
            Resumption from = resumption;
            if (from == null || from.statement() != current) {
                recordProgress();
                return super.executeAsync(graph);
            }
            resumption = null;
            configuration.set(StateRecoveryOptions.SAVEPOINT_PATH, from.checkpoint());
            try {
                return super.executeAsync(graph);
            } finally {
                configuration.removeConfig(StateRecoveryOptions.SAVEPOINT_PATH);
            }
        }

        private void recordProgress() throws IOException {
            // The folder is not cleared if the user names a savepoint, which may lie inside it.
            if (!configuration.contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
                state.clear();
            }
            if (resumable) {
                new ScriptProgress(current, done).write(state.folder());
            }
        }

        private void cancel(JobClient job) {
            if (!job.getJobExecutionResult().isDone()) {
                interrupted = true;
                var unused = job.cancel();
            }
        }
    }

    /** Returns whether the job ends by itself and reads Kafka. */
    private static boolean isBoundedAndReadsKafka(List<Transformation<?>> sinks) {
        List<Transformation<?>> steps = sinks.stream()
                .<Transformation<?>>flatMap(sink -> sink.getTransitivePredecessors().stream())
                .toList();
        return steps.stream()
                        .noneMatch(step -> step instanceof WithBoundedness source
                                && source.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED)
                && steps.stream()
                        .anyMatch(step -> step instanceof SourceTransformation<?, ?, ?> source
                                && source.getSource() instanceof KafkaSource);
    }
}
