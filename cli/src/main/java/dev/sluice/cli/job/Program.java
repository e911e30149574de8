package dev.sluice.cli.job;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.local.LoopbackFlink;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;

/** Something that {@code sluice run} and {@code flink run} can start: a {@link Job}, or a SQL script. */
public interface Program {
    ConfigOption<Integer> PARALLELISM = key("job.parallelism")
            .intType()
            .noDefaultValue()
            .withDescription("The parallelism; by default the cluster's, or one per core.");
    ConfigOption<Duration> CHECKPOINT_INTERVAL = key("job.checkpoint-interval")
            .durationType()
            .defaultValue(Duration.ofSeconds(10))
            .withDescription("The time between checkpoints, which also commit Kafka offsets.");
    ConfigOption<Integer> WEB_UI_PORT = key("job.web-ui-port")
            .intType()
            .noDefaultValue()
            .withDescription("For a local run, the loopback port of Flink's web UI.");
    ConfigOption<String> STATE_FOLDER = key("job.state-folder")
            .stringType()
            .noDefaultValue()
            .withDescription("Where a local run keeps what it resumes from; by default ~/.local/state/sluice.");
    ConfigOption<Map<String, String>> FLINK = key("flink")
            .mapType()
            .noDefaultValue()
            .withDescription("Any option of Flink, as in flink.execution.checkpointing.timeout.");

    /** Returns the name that the commands take. */
    String name();

    /** Returns the settings beyond those that every program has. */
    List<ConfigOption<?>> ownSettings();

    /** Checks the program's settings, and the servers, tables and topics that they name. */
    void check(Checkup checkup);

    /**
     * Builds everything that would run, without running it or writing to a server. Returns what could not be built in
     * that way, and why.
     */
    List<String> buildWithoutRunning(Settings settings) throws Exception;

    /** Runs on the Flink that the context gives, with these options of its own. */
    void run(Configuration flink, Settings settings) throws Exception;

    static List<Program> all() {
        return List.of(
                new CdcToKuduProgram(),
                new EnrichProgram(),
                new RouteProgram(),
                new WordCountProgram(),
                new SqlScript());
    }

    default List<ConfigOption<?>> settings() {
        return Settings.concat(
                ownSettings(), List.of(PARALLELISM, CHECKPOINT_INTERVAL, WEB_UI_PORT, STATE_FOLDER, FLINK));
    }

    /** Returns Flink's options for a program that a cluster runs. */
    static Configuration onCluster(Settings settings) {
        return configured(new Configuration(), settings);
    }

    /**
     * Returns Flink's options for a program in this JVM. Endless restarts would go unnoticed there, so it gives up on a
     * failure that keeps returning.
     */
    static Configuration locally(Settings settings) {
        Configuration config = LoopbackFlink.configuration();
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
