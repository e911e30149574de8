package dev.sluice.core.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;

/** How to reach Kafka. The source of messages, the router and a dead-letter topic all read these options. */
@PublicEvolving
public final class KafkaOptions {
    public static final ConfigOption<String> SERVERS = key("kafka.servers")
            .stringType()
            .noDefaultValue()
            .withFallbackKeys("kafka.ips")
            .withDescription("The brokers, as host:port, separated by commas.");
    public static final ConfigOption<Map<String, String>> CLIENT = key("kafka.client")
            .mapType()
            .defaultValue(Map.of())
            .withDescription("Any setting of Kafka's clients, as in kafka.client.security.protocol.");

    public static final List<ConfigOption<?>> ALL = List.of(SERVERS, CLIENT);

    private KafkaOptions() {}
}
