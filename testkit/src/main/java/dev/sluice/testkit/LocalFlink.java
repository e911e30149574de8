package dev.sluice.testkit;

import dev.sluice.local.LoopbackFlink;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Settings for a real Flink that runs inside this JVM, on loopback. */
@PublicEvolving
public final class LocalFlink {
    /** The JUnit tag of tests that the build repeats on every supported Flink line. */
    public static final String EVERY_FLINK = "every-flink";

    private LocalFlink() {}

    /**
     * Returns an environment that refuses Kryo and does not restart, unless the {@code key=value} settings say
     * otherwise.
     */
    public static StreamExecutionEnvironment environment(int parallelism, String... settings) {
        Configuration config = LoopbackFlink.configuration();
        config.set(PipelineOptions.GENERIC_TYPES, false);
        config.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        config.setString("restart-strategy.fixed-delay.delay", "100 ms");
        apply(List.of(settings), config);
        return StreamExecutionEnvironment.getExecutionEnvironment(config);
    }

    static void apply(Iterable<String> settings, Configuration config) {
        for (String setting : String.join("\n", settings).lines().toList()) {
            int equals = setting.indexOf('=');
            config.setString(setting.substring(0, equals), setting.substring(equals + 1));
        }
    }

    /** Returns the setting for {@link #environment} that restarts a failed job once. */
    public static String restartOnce() {
        return "restart-strategy.type=fixed-delay";
    }

    /** Returns the setting for {@link #environment} that starts from the newest checkpoint or savepoint below a folder. */
    public static String restoreFromLatestIn(Path folder) throws IOException {
        return "execution.state-recovery.path="
                + LoopbackFlink.latestCheckpointIn(folder).orElseThrow().toUri();
    }

    /** Waits like {@link Await#until}, but throws the job's failure as soon as it has one. */
    public static void awaitWhileRunning(JobClient job, String what, Callable<Boolean> condition) {
        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        Await.until(what, Duration.ofMinutes(2), () -> {
            if (result.isCompletedExceptionally()) {
                result.get();
            }
            return condition.call();
        });
    }

    /** Cancels a job and waits until it has stopped. */
    public static void cancel(JobClient job) {
        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        if (!result.isDone()) {
            job.cancel().join();
            Await.until("the job has stopped", result::isDone);
        }
    }
}
