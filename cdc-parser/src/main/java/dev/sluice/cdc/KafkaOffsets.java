package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import org.apache.flink.connector.kafka.source.KafkaSourceOptions;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Asks Kafka about a source's partitions and offsets, with a new admin client for each call. */
final class KafkaOffsets implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ImmutableMap<String, String> properties;
    private final boolean acceptsGaps;

    /** Where a group would start to read a partition, and where the partition ends now. */
    record Unread(long start, long end) {}

    private interface Question<T> {
        T ask(Admin kafka) throws ExecutionException, InterruptedException;
    }

    KafkaOffsets(Map<String, String> properties) {
        this.properties = ImmutableMap.copyOf(properties);
        String reset = properties
                .getOrDefault(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none")
                .strip()
                .toLowerCase(Locale.ROOT);
        acceptsGaps = reset.equals("earliest");
        checkArgument(
                acceptsGaps || reset.equals("none"),
                "auto.offset.reset=%s would skip messages that are still there; remove it, or set it to earliest to pass over only those that were deleted",
                reset);
    }

    boolean acceptsGaps() {
        return acceptsGaps;
    }

    boolean commitsOnCheckpoints() {
        return Boolean.parseBoolean(
                properties.getOrDefault(KafkaSourceOptions.COMMIT_OFFSETS_ON_CHECKPOINT.key(), "true"));
    }

    String group() {
        return properties.getOrDefault(ConsumerConfig.GROUP_ID_CONFIG, "");
    }

    Map<TopicPartition, Unread> unread(String group, List<String> topics) {
        return answer(kafka -> {
            List<TopicPartition> partitions = partitionsOf(topics, kafka);
            Map<TopicPartition, Long> starts = starts(group, partitions, kafka);
            Map<TopicPartition, Unread> unread = new HashMap<>();
            list(partitions, OffsetSpec.latest(), kafka)
                    .forEach((partition, end) ->
                            unread.put(partition, new Unread(requireNonNull(starts.get(partition)), end)));
            return unread;
        });
    }

    /** Returns the group's offset of each partition, or else the earliest. */
    Map<TopicPartition, Long> starts(String group, Collection<TopicPartition> partitions) {
        return answer(kafka -> starts(group, partitions, kafka));
    }

    Map<TopicPartition, Long> earliest(Collection<TopicPartition> partitions) {
        return answer(kafka -> list(partitions, OffsetSpec.earliest(), kafka));
    }

    void commitEarliestWhereAbsent(List<String> topics) {
        var unused = answer(kafka -> {
            Map<TopicPartition, Long> absent = list(partitionsOf(topics, kafka), OffsetSpec.earliest(), kafka);
            absent.keySet().removeAll(committed(group(), kafka).keySet());
            return commit(absent, kafka);
        });
    }

    /** Returns once the group has these offsets. */
    void commit(Map<TopicPartition, Long> positions) {
        var unused = answer(kafka -> commit(positions, kafka));
    }

    private Map<TopicPartition, Long> commit(Map<TopicPartition, Long> positions, Admin kafka)
            throws ExecutionException, InterruptedException {
        if (!positions.isEmpty()) {
            kafka.alterConsumerGroupOffsets(group(), Maps.transformValues(positions, OffsetAndMetadata::new))
                    .all()
                    .get();
        }
        return positions;
    }

    /** Returns the failure for a position that the partition does not have. */
    IllegalStateException gapAt(TopicPartition partition, long position, @Nullable Throwable cause) {
        long earliest = requireNonNull(earliest(List.of(partition)).get(partition));
        String problem = position < earliest
                ? "offsets %d to %d were deleted before they were read. The job's output lacks what they held"
                        .formatted(position, earliest - 1)
                : "the job has read up to offset %d, but the partition now ends before that, so it was cut short or made again"
                        .formatted(position);
        return new IllegalStateException(
                "topic %s, partition %d: %s. To accept the loss and go on from offset %d, set auto.offset.reset=earliest for one run (kafka.client.auto.offset.reset=earliest in a job's settings)"
                        .formatted(partition.topic(), partition.partition(), problem, earliest),
                cause);
    }

    private static Map<TopicPartition, Long> starts(String group, Collection<TopicPartition> partitions, Admin kafka)
            throws ExecutionException, InterruptedException {
        Map<TopicPartition, Long> starts = list(partitions, OffsetSpec.earliest(), kafka);
        committed(group, kafka).forEach((partition, committed) -> starts.replace(partition, committed.offset()));
        return starts;
    }

    private static Map<TopicPartition, OffsetAndMetadata> committed(String group, Admin kafka)
            throws ExecutionException, InterruptedException {
        return Maps.filterValues(
                kafka.listConsumerGroupOffsets(group)
                        .partitionsToOffsetAndMetadata()
                        .get(),
                Objects::nonNull);
    }

    private static List<TopicPartition> partitionsOf(List<String> topics, Admin kafka)
            throws ExecutionException, InterruptedException {
        return kafka.describeTopics(topics).allTopicNames().get().values().stream()
                .flatMap(topic ->
                        topic.partitions().stream().map(info -> new TopicPartition(topic.name(), info.partition())))
                .toList();
    }

    private static Map<TopicPartition, Long> list(Collection<TopicPartition> partitions, OffsetSpec which, Admin kafka)
            throws ExecutionException, InterruptedException {
        return new HashMap<>(Maps.transformValues(
                kafka.listOffsets(Maps.toMap(partitions, partition -> which))
                        .all()
                        .get(),
                ListOffsetsResult.ListOffsetsResultInfo::offset));
    }

    private <T> T answer(Question<T> question) {
        Admin kafka = Admin.create(new HashMap<String, Object>(properties));
        try {
            return question.ask(kafka);
        } catch (ExecutionException e) {
            throw new IllegalStateException(
                    "Kafka at %s did not answer about the source's offsets: %s. Check that it runs, the topics' names and the credentials"
                            .formatted(properties.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG), e.getCause()),
                    e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while asking Kafka about offsets", e);
        } finally {
            kafka.close(Duration.ZERO);
        }
    }
}
