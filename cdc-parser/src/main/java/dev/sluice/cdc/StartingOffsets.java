package dev.sluice.cdc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializerValidator;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Starts from the group's offsets, or else the earliest. It resolves these itself, because a consumer that may reset to
 * the earliest offset also does so, silently, when its position has been deleted.
 */
@SuppressWarnings("deprecation") // The connector takes nothing but OffsetResetStrategy.
final class StartingOffsets implements OffsetsInitializer, OffsetsInitializerValidator {
    private static final long serialVersionUID = 1L;

    private @Nullable KafkaOffsets offsets;

    /**
     * Captures the user's properties. Flink's builder calls this just before it overwrites {@code auto.offset.reset}
     * with this object's strategy.
     */
    @Override
    public void validate(Properties properties) {
        offsets = new KafkaOffsets(Maps.fromProperties(properties));
    }

    KafkaOffsets offsets() {
        return requireNonNull(offsets);
    }

    @Override
    public OffsetResetStrategy getAutoOffsetResetStrategy() {
        return offsets().acceptsGaps() ? OffsetResetStrategy.EARLIEST : OffsetResetStrategy.NONE;
    }

    @Override
    public Map<TopicPartition, Long> getPartitionOffsets(
            Collection<TopicPartition> partitions, PartitionOffsetsRetriever kafka) {
        Map<TopicPartition, Long> starts = new HashMap<>(kafka.beginningOffsets(partitions));
        kafka.committedOffsets(partitions).forEach((partition, committed) -> {
            if (committed < requireNonNull(starts.put(partition, committed))
                    && !offsets().acceptsGaps()) {
                throw offsets().gapAt(partition, committed, null);
            }
        });
        return starts;
    }

    /**
     * Commits the earliest offset for each partition that the group has none for. Release 0.1.0 saved a partition that
     * it had not yet read from as "at the group's offset", which a consumer without a fallback refuses if there is
     * none.
     */
    void commitWhereAbsent(List<String> topics) {
        // The offsets are null if the user has set other starting offsets.
        if (offsets != null && !offsets.acceptsGaps()) {
            try {
                offsets.commitEarliestWhereAbsent(topics);
            } catch (IllegalStateException e) {
                // Only a restore from release 0.1.0 needs these offsets, and the consumer fails that
                // by itself if they are absent.
                LoggerFactory.getLogger(StartingOffsets.class).warn("Cannot commit the group's first offsets", e);
            }
        }
    }
}
