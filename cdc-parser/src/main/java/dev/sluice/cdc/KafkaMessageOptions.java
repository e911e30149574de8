package dev.sluice.cdc;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;

/** The options that {@link KafkaMessages#from} reads, beside the {@link dev.sluice.core.options.KafkaOptions}. */
@PublicEvolving
public final class KafkaMessageOptions {
    public static final ConfigOption<String> TOPIC = key("kafka.topic")
            .stringType()
            .noDefaultValue()
            .withFallbackKeys("kakfa.topic.name")
            .withDescription("The topics to read, separated by commas.");
    public static final ConfigOption<String> GROUP = key("kafka.group")
            .stringType()
            .noDefaultValue()
            .withFallbackKeys("kakfa.group.name")
            .withDescription("The consumer group, which no other job on these topics may use.");
    public static final ConfigOption<String> FORMER_GROUP = key("kafka.former-group")
            .stringType()
            .noDefaultValue()
            .withDescription(
                    "The group that the job had when Flink's own Kafka source saved the state that it resumes from.");
    public static final ConfigOption<Boolean> STOP_AT_END = key("kafka.stop-at-end")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether to stop at the offsets that are the latest when the job starts or resumes.");

    public static final List<ConfigOption<?>> ALL = List.of(TOPIC, GROUP, FORMER_GROUP, STOP_AT_END);

    private KafkaMessageOptions() {}
}
