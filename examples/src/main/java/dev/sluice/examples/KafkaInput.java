package dev.sluice.examples;

import dev.sluice.cdc.KafkaMessages;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The Kafka source that the jobs share. */
final class KafkaInput {
    static final Setting<String> SERVERS = Setting.of(
                    "kafka.servers", "The brokers, as host:port, separated by commas.")
            .alsoCalled("kafka.ips");
    static final Setting<List<String>> TOPIC = Setting.of("kafka.topic", "The topics to read, separated by commas.")
            .alsoCalled("kakfa.topic.name")
            .as(Parsers::list);
    static final Setting<String> GROUP = Setting.of(
                    "kafka.group", "The consumer group; by default one that belongs to the job's outputs.")
            .alsoCalled("kakfa.group.name");
    static final Setting<Boolean> STOP_AT_END = Setting.of(
                    "kafka.stop-at-end",
                    "false",
                    "Whether to stop at the offsets that are the latest when the job starts or resumes.")
            .as(Parsers::flag);
    static final Setting<String> CLIENT =
            Setting.of("kafka.client.*", "Any setting of Kafka's clients, as in kafka.client.security.protocol.");
    static final List<Setting<?>> SETTINGS = List.of(SERVERS, TOPIC, GROUP, STOP_AT_END, CLIENT);

    private KafkaInput() {}

    static void check(Checkup checkup) {
        checkup.value(SERVERS)
                .ifPresent(servers ->
                        checkup.subject("group " + checkup.settings.find(GROUP).orElse("")));
        checkup.mode(STOP_AT_END);
        checkup.value(TOPIC).ifPresent(topics -> topics.forEach(checkup::inputTopic));
    }

    static Map<String, Object> clientSettings(Settings settings) {
        Map<String, Object> client = new HashMap<>(settings.family(CLIENT));
        client.put("bootstrap.servers", settings.get(SERVERS));
        return client;
    }

    static DataStream<Message> read(StreamExecutionEnvironment env, Job job, Settings settings) {
        KafkaMessages source = KafkaMessages.of(
                        settings.get(SERVERS),
                        ConsumerGroup.of(job, settings),
                        settings.get(TOPIC).toArray(String[]::new))
                .formerGroup(ConsumerGroup.former(job, settings));
        settings.family(CLIENT).forEach(source::set);
        if (settings.get(STOP_AT_END)) {
            source.stopAtEnd();
        }
        return source.read(env).uid("kafka-source");
    }
}
