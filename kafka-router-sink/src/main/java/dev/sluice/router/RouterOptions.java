package dev.sluice.router;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.base.DeliveryGuarantee;

/** The options that {@link KafkaRouter#configure} reads, and the rules that {@link KafkaRouter#routes} reads. */
@PublicEvolving
public final class RouterOptions {
    public static final ConfigOption<DeliveryGuarantee> GUARANTEE = key("output.guarantee")
            .enumType(DeliveryGuarantee.class)
            .defaultValue(DeliveryGuarantee.AT_LEAST_ONCE)
            .withDescription("The delivery guarantee: none, at-least-once or exactly-once.");
    public static final ConfigOption<String> TRANSACTIONAL_ID_PREFIX = key("output.transactional-id-prefix")
            .stringType()
            .noDefaultValue()
            .withDescription("For exactly-once, a name that no other sink uses.");
    public static final ConfigOption<Boolean> CREATE_TOPICS = key("output.create-topics")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether to create missing topics.");
    public static final ConfigOption<Integer> PARTITIONS = key("output.partitions")
            .intType()
            .noDefaultValue()
            .withDescription("The partitions of a created topic; by default the brokers' choice.");
    public static final ConfigOption<Integer> REPLICAS = key("output.replicas")
            .intType()
            .noDefaultValue()
            .withDescription("The replicas of a created topic; by default the brokers' choice.");
    public static final ConfigOption<Boolean> EVERY_MATCH = key("output.every-match")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether every rule that matches sends the record, instead of only the first.");
    public static final ConfigOption<String> ALLOW_TOPICS = key("output.allow-topics")
            .stringType()
            .noDefaultValue()
            .withDescription("The only topics that may be computed from records, separated by commas.");
    public static final ConfigOption<Integer> MAX_TOPICS = key("output.max-topics")
            .intType()
            .defaultValue(1000)
            .withDescription("How many distinct topics a subtask may compute from records.");
    public static final ConfigOption<Map<String, String>> RULES = key("route")
            .mapType()
            .noDefaultValue()
            .withDescription("Rules, as route.N.topic with route.N.prefix or route.N.regex, and route.otherwise.");

    /** The options that apply to any router. */
    public static final List<ConfigOption<?>> FOR_DELIVERY =
            List.of(GUARANTEE, TRANSACTIONAL_ID_PREFIX, CREATE_TOPICS, PARTITIONS, REPLICAS);

    /** The options that apply to a router with rules. */
    public static final List<ConfigOption<?>> FOR_RULES = List.of(RULES, EVERY_MATCH);

    /** The options that apply to a router which computes topics. */
    public static final List<ConfigOption<?>> FOR_COMPUTED_TOPICS = List.of(ALLOW_TOPICS, MAX_TOPICS);

    private RouterOptions() {}
}
