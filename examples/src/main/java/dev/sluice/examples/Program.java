package dev.sluice.examples;

import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.testkit.LocalFlink;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;

/** Something that {@code sluice run} and {@code flink run} can start: a {@link Job}, or a SQL script. */
public interface Program {
    Setting<Integer> PARALLELISM = Setting.of(
                    "job.parallelism", "The parallelism; by default the cluster's, or one per core.")
            .as(Parsers::count);
    Setting<Duration> CHECKPOINT_INTERVAL = Setting.of(
                    "job.checkpoint-interval", "10 s", "The time between checkpoints, which also commit Kafka offsets.")
            .as(Parsers::duration);
    Setting<Integer> WEB_UI_PORT = Setting.of(
                    "job.web-ui-port", "For a local run, the loopback port of Flink's web UI.")
            .as(Parsers::count);
    Setting<Path> STATE_FOLDER = Setting.of(
                    "job.state-folder",
                    "Where a local run keeps what it resumes from; by default ~/.local/state/sluice.")
            .as(Path::of);
    Setting<String> FLINK = Setting.of("flink.*", "Any option of Flink, as in flink.execution.checkpointing.timeout.");

    /** Returns the name that the commands take. */
    String name();

    /** Returns the settings beyond those that every program has. */
    List<Setting<?>> ownSettings();

    /** Says what the program needs of its settings and servers. */
    void check(Checkup checkup);

    /** Builds everything that would run, without running it or writing to a server. */
    void rehearse(Settings settings) throws Exception;

    /** Runs on the Flink that the context gives, with these options of its own. */
    void run(Configuration flink, Settings settings) throws Exception;

    static List<Program> all() {
        return List.of(new CdcToKudu(), new Enrich(), new RouteJob(), new WordCount(), new SqlScript());
    }

    default List<Setting<?>> settings() {
        return Setting.concat(
                ownSettings(), List.of(PARALLELISM, CHECKPOINT_INTERVAL, WEB_UI_PORT, STATE_FOLDER, FLINK));
    }

    /** Returns Flink's options for a program that a cluster runs. */
    static Configuration onCluster(Settings settings) {
        return configured(new Configuration(), settings);
    }

    /** Returns Flink's options for a program in this JVM. Nobody would see it restart for ever, so it gives up on a failure that keeps returning. */
    static Configuration locally(Settings settings) {
        Configuration config = LocalFlink.onLoopback();
        config.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
        config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_ATTEMPTS, 3);
        config.set(RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF, Duration.ofSeconds(10));
        config.set(
                RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_RESET_BACKOFF_THRESHOLD,
                Duration.ofMinutes(1));
        settings.find(WEB_UI_PORT).ifPresent(port -> config.set(RestOptions.BIND_PORT, port.toString()));
        return configured(config, settings);
    }

    private static Configuration configured(Configuration config, Settings settings) {
        config.set(PipelineOptions.GENERIC_TYPES, false);
        config.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, settings.get(CHECKPOINT_INTERVAL));
        settings.find(PARALLELISM).ifPresent(count -> config.set(CoreOptions.DEFAULT_PARALLELISM, count));
        settings.family(FLINK).forEach(config::setString);
        return config;
    }
}
