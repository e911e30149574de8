package dev.sluice.cli.job;

import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Starts the new consumer group of a SQL table at the earliest offsets. Flink's Kafka table has one setting for a group
 * without offsets and for offsets that retention has deleted, so a table that is to fail on such a gap could never
 * start.
 */
final class NewGroups {
    private static final String CLIENT_PREFIX = "properties.";

    private NewGroups() {}

    /**
     * If the statement has declared such a table, commits the earliest offset of each partition for which its group has
     * none.
     */
    static void startAtEarliest(StreamTableEnvironment sql, String statement) {
        TableEnvironmentInternal session = (TableEnvironmentInternal) sql;
        if (statement.matches("(?is)CREATE\\b.*'kafka'.*")
                && session.getParser().parse(statement).get(0) instanceof CreateTableOperation created) {
            // The operation holds the table too, but behind a method whose signature differs between Flink versions.
            session.getCatalogManager()
                    .getTable(created.getTableIdentifier())
                    .ifPresent(table -> startAtEarliest(table.getTable().getOptions()));
        }
    }

    private static void startAtEarliest(Map<String, String> options) {
        if (!"kafka".equals(options.get("connector"))
                || !options.containsKey(CLIENT_PREFIX + ConsumerConfig.GROUP_ID_CONFIG)
                || !options.getOrDefault("scan.startup.mode", "group-offsets").equalsIgnoreCase("group-offsets")
                || !options.getOrDefault(CLIENT_PREFIX + ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none")
                        .equalsIgnoreCase("none")) {
            return;
        }
        Map<String, Object> client = new HashMap<>();
        options.forEach((key, value) -> {
            if (key.startsWith(CLIENT_PREFIX)) {
                client.put(key.substring(CLIENT_PREFIX.length()), value);
            }
        });
        client.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
        try (Consumer<byte[], byte[]> kafka =
                new KafkaConsumer<>(client, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            Set<TopicPartition> partitions = kafka.listTopics().entrySet().stream()
                    .filter(topic -> reads(options, topic.getKey()))
                    .flatMap(topic -> topic.getValue().stream())
                    .map(partition -> new TopicPartition(partition.topic(), partition.partition()))
                    .collect(Collectors.toCollection(HashSet::new));
            partitions.removeAll(Maps.filterValues(kafka.committed(partitions), Objects::nonNull)
                    .keySet());
            if (!partitions.isEmpty()) {
                kafka.commitSync(Maps.transformValues(kafka.beginningOffsets(partitions), OffsetAndMetadata::new));
            }
        }
    }

    private static boolean reads(Map<String, String> options, String topic) {
        String pattern = options.get("topic-pattern");
        return pattern != null
                ? topic.matches(pattern)
                : Splitter.on(';')
                        .splitToList(options.getOrDefault("topic", ""))
                        .contains(topic);
    }
}
