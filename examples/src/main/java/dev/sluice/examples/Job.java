package dev.sluice.examples;

import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.testkit.LocalFlink;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example job. */
public interface Job {
    Setting PARALLELISM = Setting.of("job.parallelism", "The parallelism; by default the cluster's, or one per core.");
    Setting CHECKPOINT_INTERVAL = Setting.of(
            "job.checkpoint-interval", "10 s", "The time between checkpoints, which also commit Kafka offsets.");
    Setting FLINK = Setting.of("flink.*", "Any option of Flink, as in flink.execution.checkpointing.dir.");

    /** Returns the name that {@code ./sluice run} takes. */
    String name();

    /** Returns the settings beyond those that every job has. */
    List<Setting> ownSettings();

    /** Adds the job's operators to the environment. */
    void define(StreamExecutionEnvironment env, Settings settings);

    static List<Job> all() {
        return List.of(new CdcToKudu(), new Enrich(), new RouteJob(), new WordCount());
    }

    default List<Setting> settings() {
        return Stream.concat(ownSettings().stream(), Stream.of(PARALLELISM, CHECKPOINT_INTERVAL, FLINK))
                .toList();
    }

    /** Submits the job to a Flink inside this JVM. */
    default JobClient start(Settings settings) throws Exception {
        StreamExecutionEnvironment env = environment(settings);
        define(env, settings);
        return env.executeAsync(name());
    }

    /** Returns an environment that checkpoints, and that gives up on a failure which every restart meets again. */
    static StreamExecutionEnvironment environment(Settings settings) {
        Configuration config = LocalFlink.onLoopback();
        config.set(PipelineOptions.GENERIC_TYPES, false);
        config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, settings.get(CHECKPOINT_INTERVAL, Parsers::duration));
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
        config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 3);
        config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF, Duration.ofSeconds(10));
        config.set(
                RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
                Duration.ofMinutes(1));
        settings.find(PARALLELISM, Parsers::count)
                .ifPresent(count -> config.set(CoreOptions.DEFAULT_PARALLELISM, count));
        settings.family(FLINK).forEach(config::setString);
        return StreamExecutionEnvironment.getExecutionEnvironment(config);
    }
}
