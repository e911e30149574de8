package dev.sluice.cdc;

import com.google.common.base.Throwables;
import dev.sluice.core.Message;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * Flink's Kafka reader, with an exact position in every partition, and an explanation when that position has been
 * deleted.
 */
class MessageReader implements SourceReader<Message, KafkaPartitionSplit> {
    final SourceReader<Message, KafkaPartitionSplit> kafka;
    final KafkaOffsets offsets;
    private final String formerGroup;

    MessageReader(SourceReader<Message, KafkaPartitionSplit> kafka, KafkaOffsets offsets, String formerGroup) {
        this.kafka = kafka;
        this.offsets = offsets;
        this.formerGroup = formerGroup;
    }

    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        kafka.addSplits(withExactPositions(splits));
    }

    /**
     * Replaces each split's "committed" or "earliest" marker with the real offset. Flink's source keeps the marker
     * until it has read a record, and a marker cannot reveal that messages were deleted.
     */
    final List<KafkaPartitionSplit> withExactPositions(List<KafkaPartitionSplit> splits) {
        List<TopicPartition> marked = markedAs(KafkaPartitionSplit.COMMITTED_OFFSET, splits);
        List<TopicPartition> added = markedAs(KafkaPartitionSplit.EARLIEST_OFFSET, splits);
        Map<TopicPartition, Long> exact = new HashMap<>();
        if (!marked.isEmpty()) {
            exact.putAll(offsets.starts(formerGroup, marked));
        }
        if (!added.isEmpty()) {
            exact.putAll(offsets.earliest(added));
        }
        return splits.stream()
                .map(split -> new KafkaPartitionSplit(
                        split.getTopicPartition(),
                        exact.getOrDefault(split.getTopicPartition(), split.getStartingOffset())))
                .toList();
    }

    private static List<TopicPartition> markedAs(long marker, List<KafkaPartitionSplit> splits) {
        return splits.stream()
                .filter(split -> split.getStartingOffset() == marker)
                .map(KafkaPartitionSplit::getTopicPartition)
                .toList();
    }

    @Override
    public final InputStatus pollNext(ReaderOutput<Message> output) throws Exception {
        try {
            return kafka.pollNext(output);
        } catch (RuntimeException e) {
            if (Throwables.getRootCause(e) instanceof OffsetOutOfRangeException gap) {
                Map.Entry<TopicPartition, Long> position =
                        gap.offsetOutOfRangePartitions().entrySet().iterator().next();
                throw offsets.gapAt(position.getKey(), position.getValue(), e);
            }
            throw e;
        }
    }

    @Override
    public void start() {
        kafka.start();
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
        return kafka.snapshotState(checkpoint);
    }

    @Override
    public final CompletableFuture<Void> isAvailable() {
        return kafka.isAvailable();
    }

    @Override
    public final void notifyNoMoreSplits() {
        kafka.notifyNoMoreSplits();
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        kafka.notifyCheckpointComplete(checkpoint);
    }

    @Override
    public final void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        kafka.pauseOrResumeSplits(toPause, toResume);
    }

    @Override
    public final void close() throws Exception {
        kafka.close();
    }
}
