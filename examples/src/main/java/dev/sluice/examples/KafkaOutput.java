package dev.sluice.examples;

import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.router.KafkaRouter;
import java.util.List;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The settings of the Kafka sink that the jobs share. */
final class KafkaOutput {
    static final Setting GUARANTEE = Setting.of(
            "output.guarantee", "at-least-once", "The delivery guarantee: none, at-least-once or exactly-once.");
    static final Setting PREFIX =
            Setting.of("output.transactional-id-prefix", "For exactly-once, a name that no other sink uses.");
    static final Setting CREATE_TOPICS = Setting.of(
            "output.create-topics", "false", "Whether to create missing topics, with the brokers' defaults.");

    static final List<Setting> SETTINGS =
            List.of(GUARANTEE, PREFIX, CREATE_TOPICS, DeadLetters.TOPIC, DeadLetters.PER_HOUR);

    private KafkaOutput() {}

    static <T> void write(DataStream<T> records, KafkaRouter<T> router, Settings settings) {
        settings.family(KafkaInput.CLIENT).forEach(router::set);
        settings.find(DeadLetters.TOPIC)
                .ifPresent(topic -> router.deadLetterTopic(topic, DeadLetters.budget(settings)));
        if (settings.get(CREATE_TOPICS, Parsers::flag)) {
            router.createMissingTopics(-1, -1);
        }
        switch (settings.get(GUARANTEE, Parsers.oneOf(DeliveryGuarantee.class))) {
            case NONE -> router.noGuarantee();
            case EXACTLY_ONCE -> router.exactlyOnce(records.getExecutionEnvironment(), settings.get(PREFIX));
            case AT_LEAST_ONCE -> {}
        }
        router.sinkTo(records).name("Kafka").uid("kafka-sink");
    }
}
