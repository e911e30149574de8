package dev.sluice.cli.job;

import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.core.options.KafkaOptions;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;

/** The settings and checks of a job that reads Kafka. */
final class KafkaInput {
    static final List<ConfigOption<?>> SETTINGS = List.of(
            KafkaOptions.SERVERS,
            KafkaMessageOptions.TOPIC,
            KafkaMessageOptions.GROUP.withDescription(
                    "The consumer group; by default one that belongs to the job's outputs."),
            KafkaMessageOptions.FORMER_GROUP,
            KafkaMessageOptions.STOP_AT_END,
            KafkaOptions.CLIENT);

    private KafkaInput() {}

    static void check(Checkup checkup) {
        Settings settings = checkup.settings;
        checkup.value(KafkaOptions.SERVERS)
                .ifPresent(servers -> checkup.noteResource(
                        "group " + settings.find(KafkaMessageOptions.GROUP).orElse("")));
        checkup.noteFixed(KafkaMessageOptions.STOP_AT_END);
        checkup.value(KafkaMessageOptions.TOPIC)
                .ifPresent(given -> settings.list(KafkaMessageOptions.TOPIC).forEach(checkup::inputTopic));
    }
}
