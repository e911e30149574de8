package dev.sluice.router;

import com.google.common.primitives.Longs;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The producer's settings: defaults that are sized for the sink's topics, overridden by the user's own. */
final class ProducerSettings {
    private static final long BUFFER_BYTES = 64 << 20;
    private static final int MAX_BATCH_BYTES = 256 << 10;
    private static final int FEW_PARTITIONS = 64;
    private static final int MIN_BATCH_BYTES = 16 << 10;
    /** How many partitions to assume when topics are computed and nothing says how many there will be. */
    private static final int ASSUMED_PARTITIONS = 512;

    private final Map<String, String> given = new HashMap<>();

    ProducerSettings(String servers) {
        given.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, servers);
    }

    void set(String property, String value) {
        given.put(property, value);
    }

    Map<String, String> given() {
        return Collections.unmodifiableMap(given);
    }

    /**
     * Returns the settings with defaults for these topics. Each partition in use holds a whole batch's memory, so the
     * batch size is the largest that leaves room in the buffer for two batches per partition.
     */
    Map<String, String> tunedFor(TopicPolicy.Declared topics, boolean moreAreComputed) {
        Map<String, String> settings = new HashMap<>(given);
        settings.putIfAbsent(ProducerConfig.BUFFER_MEMORY_CONFIG, Long.toString(BUFFER_BYTES));
        long buffer = number(settings, ProducerConfig.BUFFER_MEMORY_CONFIG);
        long partitions = Math.max(1, topics.partitions() + (moreAreComputed ? ASSUMED_PARTITIONS : 0));
        IntSummaryStatistics limits =
                topics.limits().stream().mapToInt(TopicLimits::maxBytes).summaryStatistics();
        long batch = Math.min(
                Longs.constrainToRange(buffer / (2 * partitions), MIN_BATCH_BYTES, MAX_BATCH_BYTES), limits.getMin());
        settings.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, Long.toString(batch));
        // Traffic that is spread over many partitions takes longer to fill a batch.
        settings.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, partitions > FEW_PARTITIONS ? "100" : "20");
        settings.putIfAbsent(
                ProducerConfig.MAX_REQUEST_SIZE_CONFIG, Integer.toString(Math.max(limits.getMax(), 8 << 20)));
        settings.putIfAbsent(ProducerConfig.SEND_BUFFER_CONFIG, "-1");
        return settings;
    }

    static long batchBytes(Map<String, String> settings) {
        return number(settings, ProducerConfig.BATCH_SIZE_CONFIG);
    }

    static int maxRecordBytes(Map<String, String> settings) {
        return (int) Math.min(
                number(settings, ProducerConfig.MAX_REQUEST_SIZE_CONFIG),
                number(settings, ProducerConfig.BUFFER_MEMORY_CONFIG));
    }

    static long number(Map<String, String> settings, String property) {
        Long value = Longs.tryParse(settings.getOrDefault(property, "").strip());
        if (value == null) {
            throw new IllegalArgumentException(
                    "The producer's %s is '%s'; give a whole number".formatted(property, settings.get(property)));
        }
        return value;
    }
}
