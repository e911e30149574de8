package dev.sluice.cdc;

import com.google.common.base.Throwables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Finds each partition's end whenever the job starts, and tells the partition's reader. Each reader reports the
 * partitions that it has restored, and gets those and its share of the others.
 */
final class EndOffsetsEnumerator implements SplitEnumerator<KafkaPartitionSplit, EndOffsetsState> {
    record Restored(Set<TopicPartition> partitions) implements SourceEvent {}

    private final SplitEnumeratorContext<KafkaPartitionSplit> context;
    private final Callable<Map<TopicPartition, KafkaOffsets.Unread>> lookUp;
    private final Map<TopicPartition, Long> positions;
    private final boolean begunByFlink;
    private final boolean restored;
    private final Map<TopicPartition, Integer> restoredBy = new HashMap<>();
    private final Set<Integer> reported = new HashSet<>();
    private final Set<Integer> waiting = new HashSet<>();
    private @Nullable Map<TopicPartition, KafkaOffsets.Unread> unread;

    EndOffsetsEnumerator(
            SplitEnumeratorContext<KafkaPartitionSplit> context,
            Callable<Map<TopicPartition, KafkaOffsets.Unread>> lookUp,
            EndOffsetsState state,
            boolean restored) {
        this.context = context;
        this.lookUp = lookUp;
        positions = new HashMap<>(state.positions());
        begunByFlink = state.begunByFlink();
        this.restored = restored;
    }

    @Override
    public void start() {
        context.callAsync(lookUp, (found, failure) -> {
            if (failure != null) {
                Throwables.throwIfUnchecked(failure);
                throw new IllegalStateException("Cannot find the ends of the partitions", failure);
            }
            unread = found;
            assign();
        });
    }

    /** A reader that has restarted must report again before it gets anything. */
    @Override
    public void addReader(int reader) {
        waiting.remove(reader);
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        ((Restored) event).partitions().forEach(partition -> restoredBy.put(partition, reader));
        reported.add(reader);
        waiting.add(reader);
        assign();
    }

    private void assign() {
        // Only a restored job waits for all of its readers.
        // In batch mode, which never restores, they may run one after another.
        if (unread == null || (restored && reported.size() < context.currentParallelism())) {
            return;
        }
        waiting.retainAll(context.registeredReaders().keySet());
        Map<Integer, List<KafkaPartitionSplit>> splits = new HashMap<>();
        unread.forEach((partition, range) -> {
            int reader = readerOf(partition);
            if (waiting.contains(reader)) {
                splits.computeIfAbsent(reader, key -> new ArrayList<>())
                        .add(new KafkaPartitionSplit(
                                partition, positions.getOrDefault(partition, range.start()), range.end()));
                positions.put(partition, range.end());
            }
        });
        context.assignSplits(new SplitsAssignment<>(splits));
        waiting.forEach(context::signalNoMoreSplits);
        waiting.clear();
    }

    private int readerOf(TopicPartition partition) {
        return restoredBy.getOrDefault(
                partition,
                Math.floorMod(
                        (long) partition.topic().hashCode() + partition.partition(), context.currentParallelism()));
    }

    /**
     * These splits are in no checkpoint, so their positions go back to their starts. The reader gets them when it
     * reports again.
     */
    @Override
    public void addSplitsBack(List<KafkaPartitionSplit> splits, int reader) {
        splits.forEach(split -> positions.put(split.getTopicPartition(), split.getStartingOffset()));
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public EndOffsetsState snapshotState(long checkpoint) {
        return new EndOffsetsState(Map.copyOf(positions), begunByFlink);
    }

    @Override
    public void close() {}
}
