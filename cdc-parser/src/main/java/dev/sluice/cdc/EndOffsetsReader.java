package dev.sluice.cdc;

import dev.sluice.core.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;

/** Reads each partition up to the end that the enumerator gives it, from the position that it has restored if it has one. */
final class EndOffsetsReader extends MessageReader {
    private final SourceReaderContext context;

    /** The restored partitions, until their new ends are known. */
    private final Map<TopicPartition, KafkaPartitionSplit> restored = new HashMap<>();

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
        return new KafkaPartitionSplit(partition, position > end ? KafkaPartitionSplit.EARLIEST_OFFSET : position, end);
    }

    @Override
    public List<KafkaPartitionSplit> snapshotState(long checkpoint) {
        return Stream.concat(restored.values().stream(), super.snapshotState(checkpoint).stream())
                .toList();
    }
}
