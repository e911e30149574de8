package dev.sluice.cli;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import dev.sluice.cli.job.ConsumerGroup;
import dev.sluice.cli.job.FinishedRun;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.local.JobMetrics;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import picocli.CommandLine;

/** A job in this JVM: it shows how the job is doing, stops it cleanly, and resumes it where it stopped. */
final class LocalRun {
    private static final boolean ON_TERMINAL = CommandLine.Help.Ansi.AUTO.enabled();
    private static final long STOP_RETRY_MILLIS = 50;
    private static final Duration STATUS_INTERVAL = Duration.ofSeconds(ON_TERMINAL ? 1 : 5);

    private final Program program;
    private final Settings settings;
    private final SavedState state;
    private final PrintWriter err;
    private final JobMetrics metrics = new JobMetrics();

    LocalRun(Program program, Settings settings, SavedState state, PrintWriter err) {
        this.program = program;
        this.settings = settings;
        this.state = state;
        this.err = err;
    }

    /** Runs until the input ends, the job fails or the future completes. */
    void until(Job job, CompletableFuture<?> stop) throws Exception {
        Configuration flink = configuration();
        FinishedRun finished = new FinishedRun(state.folder(), job, settings);
        Optional<String> checkpoint = state.resumePoint(flink);
        if (checkpoint.isPresent()) {
            flink.set(StateRecoveryOptions.SAVEPOINT_PATH, checkpoint.get());
            announceResumption();
        } else if (!flink.contains(StateRecoveryOptions.SAVEPOINT_PATH)) {
            finished.checkColumns();
            if (finished.restoreOffsets()) {
                err.println(
                        "Kafka has dropped the group's offsets, so the job goes on where its last run ended. To start from the earliest, delete the group and "
                                + finished.file());
            }
        }
        JobClient running = job.defined(flink, settings).executeAsync(job.name());
        err.println("Running " + job.name()
                + ConsumerGroup.inUse(job, settings)
                        .map(" in the consumer group "::concat)
                        .orElse("") + ". Ctrl-C stops it.");
        follow(running, stop);
        finish();
        if (!state.isSaved()) {
            finished.save();
        }
    }

    /** Returns Flink's options for a job that reports to this run and keeps its checkpoints in the state folder. */
    Configuration configuration() {
        Configuration flink = Program.locally(settings);
        metrics.reporterOptions().forEach(flink::setString);
        state.configure(flink);
        return flink;
    }

    void announceResumption() {
        err.println("Resuming where the last run stopped. To start without its state, delete " + state.folder());
    }

    /**
     * Shows the job's status until it ends or fails, or until the future completes and it has stopped with a savepoint.
     */
    void follow(JobClient running, CompletableFuture<?> stop)
            throws IOException, ExecutionException, InterruptedException {
        CompletableFuture<JobExecutionResult> result = running.getJobExecutionResult();
        showStatusUntil(CompletableFuture.anyOf(result, stop));
        if (!result.isDone()) {
            err.println("Stopping, once all that was read is written. A second Ctrl-C does not wait.");
            // Flink refuses a savepoint until every task is running, so this retries for a job
            // that has just started or restarted.
            while (!result.isDone() && !state.tryToStop(running)) {
                Thread.sleep(STOP_RETRY_MILLIS);
            }
        }
        result.get();
    }

    /** Says how the run ended, and fails it if all of its input was bad, which points to a wrong setting. */
    void finish() throws IOException {
        long letters = metrics.sum("deadLetters");
        if (letters > 0 && program instanceof Job) {
            err.println("Some input was set aside. To see it, give the same settings to: sluice dead-letters list "
                    + program.name());
        }
        if (state.isSaved()) {
            err.println("Stopped. The same command resumes from here.");
        } else {
            state.discard();
        }
        checkState(
                letters == 0 || goodInputs() > 0,
                "Nothing was written, and all input was bad: %s. Read their reasons, correct the settings or the feed, and replay them",
                Counts.of(letters, "dead letter"));
    }

    private long goodInputs() {
        // numRecordsSend includes a router's dead letters, so the router's own counters are used instead.
        long written = program instanceof Job && !(program instanceof KuduJob)
                ? metrics.sum("records") + metrics.sum("recordsToOtherTopics")
                : metrics.sum("numRecordsSend");
        return written
                + Stream.of("skippedLines", "tombstones", "staleChanges")
                        .mapToLong(metrics::sum)
                        .sum();
    }

    private void showStatusUntil(CompletableFuture<?> end) throws ExecutionException, InterruptedException {
        long before = metrics.sum("numRecordsSend");
        for (boolean ended = false; !ended; ) {
            Stopwatch elapsed = Stopwatch.createStarted();
            ended = endsWithinInterval(end);
            long written = metrics.sum("numRecordsSend");
            String status = String.format(
                    Locale.ROOT,
                    "%,d written, %,d/s, lag %s, %s, %s",
                    written,
                    (written - before) * 1000 / Math.max(1, elapsed.elapsed().toMillis()),
                    Counts.of(metrics.current("pendingRecords"), "message"),
                    Counts.of(metrics.sum("deadLetters"), "dead letter"),
                    Counts.of(metrics.sum("numRestarts"), "restart"));
            err.print(ON_TERMINAL ? "\r" + status + "\u001b[K" + (ended ? "\n" : "") : status + "\n");
            err.flush();
            before = written;
        }
    }

    private static boolean endsWithinInterval(CompletableFuture<?> end)
            throws ExecutionException, InterruptedException {
        return end.handle((result, failure) -> true)
                .completeOnTimeout(false, STATUS_INTERVAL.toMillis(), MILLISECONDS)
                .get();
    }
}
