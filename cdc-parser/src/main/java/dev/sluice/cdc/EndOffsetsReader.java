package dev.sluice.cdc;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.core.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;

/**
 * Reads each partition up to the end that the enumerator gives it, from the position that it has restored if it has
 * one.
 */
final class EndOffsetsReader extends MessageReader {
    private final SourceReaderContext context;

    /** The restored partitions, until their new ends are known. */
    private final Map<TopicPartition, KafkaPartitionSplit> restored = new HashMap<>();

    /** The end of each partition that this reader was given, until it is committed. */
    private final Map<TopicPartition, Long> ends = new HashMap<>();

    /** The first checkpoint that holds all of each finished partition, until its end is committed. */
    private final Map<TopicPartition, Long> finishedAt = new HashMap<>();

    private boolean started;

    EndOffsetsReader(
            SourceReader<Message, KafkaPartitionSplit> kafka,
            KafkaOffsets offsets,
            String formerGroup,
            SourceReaderContext context) {
        super(kafka, offsets, formerGroup);
        this.context = context;
    }

    /** Flink adds the restored splits before it starts the reader, and the enumerator's afterwards. */
    @Override
    public void addSplits(List<KafkaPartitionSplit> splits) {
        if (started) {
            kafka.addSplits(splits.stream().map(this::begin).toList());
        } else {
            withExactPositions(splits).forEach(split -> restored.put(split.getTopicPartition(), split));
        }
    }

    @Override
    public void start() {
        super.start();
        started = true;
        context.sendSourceEventToCoordinator(new EndOffsetsEnumerator.Restored(Set.copyOf(restored.keySet())));
    }

    private KafkaPartitionSplit begin(KafkaPartitionSplit assigned) {
        TopicPartition partition = assigned.getTopicPartition();
        long position = restored.getOrDefault(partition, assigned).getStartingOffset();
        long end = assigned.getStoppingOffset().orElseThrow();
        // Flink's reader would take a position beyond the end for a finished partition.
        if (position > end && !offsets.acceptsGaps()) {
            throw offsets.gapAt(partition, position, null);
        }
        restored.remove(partition);
        ends.put(partition, end);
        return new KafkaPartitionSplit(partition, position > end ? KafkaPartitionSplit.EARLIEST_OFFSET : position, end);
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
        List<KafkaPartitionSplit> unfinished = super.snapshotState(checkpoint);
        Sets.difference(
                        ends.keySet(),
                        unfinished.stream()
                                .map(KafkaPartitionSplit::getTopicPartition)
                                .collect(Collectors.toSet()))
                .forEach(partition -> finishedAt.putIfAbsent(partition, checkpoint));
        return Stream.concat(restored.values().stream(), unfinished.stream()).toList();
    }

    /**
     * Commits the ends of finished partitions synchronously. Flink commits in the background and drops a commit that is
     * pending when the job ends. A finished job leaves no state, so its next run would read the same messages again.
     */
    @Override
    public void notifyCheckpointComplete(long checkpoint) throws Exception {
        super.notifyCheckpointComplete(checkpoint);
        Map<TopicPartition, Long> due = Map.copyOf(
                Maps.filterKeys(ends, partition -> finishedAt.getOrDefault(partition, Long.MAX_VALUE) <= checkpoint));
        if (!due.isEmpty() && offsets.commitsOnCheckpoints()) {
            offsets.commit(due);
        }
        ends.keySet().removeAll(due.keySet());
        finishedAt.keySet().removeAll(due.keySet());
    }
}
