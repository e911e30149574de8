package dev.sluice.cli.job;

import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.examples.WordCount;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs {@link WordCount}. */
public final class WordCountProgram implements Job {
    @Override
    public String name() {
        return "word-count";
    }

    /**
     * Returns the settings without {@code kafka.stop-at-end}, because Flink drops open processing-time windows when the
     * input ends.
     */
    @Override
    public List<ConfigOption<?>> ownSettings() {
        return Settings.concat(KafkaInput.SETTINGS, KafkaOutput.SETTINGS, List.of(WordCount.OUTPUT, WordCount.WINDOW))
                .stream()
                .filter(setting -> !setting.equals(KafkaMessageOptions.STOP_AT_END))
                .toList();
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        KafkaOutput.check(checkup, outputs(checkup.settings));
    }

    @Override
    public List<String> outputs(Settings settings) {
        return List.of(settings.get(WordCount.OUTPUT));
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        WordCount.define(env, ConsumerGroup.namedIn(settings, this).toConfiguration());
    }
}
