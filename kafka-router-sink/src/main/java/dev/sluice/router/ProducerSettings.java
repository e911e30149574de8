package dev.sluice.router;

import com.google.common.primitives.Longs;
import java.util.Collections;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;

/** The producer's settings: the user's, over defaults that are sized for the sink's topics. */
final class ProducerSettings {
    private static final long BUFFER_BYTES = 64 << 20;
    private static final int LARGEST_BATCH = 256 << 10;
    private static final int FEW_PARTITIONS = 64;
    private static final int SMALLEST_BATCH = 16 << 10;
    /** What to allow for when topics are computed and nothing says how many there will be. */
    private static final int UNKNOWN_PARTITIONS = 512;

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

    /** Each partition in use holds a whole batch's memory, so batches are as large as leaves room for two on every partition. */
    Map<String, String> tunedFor(TopicPolicy.Declared topics, boolean moreAreComputed) {
        Map<String, String> settings = new HashMap<>(given);
        settings.putIfAbsent(ProducerConfig.BUFFER_MEMORY_CONFIG, Long.toString(BUFFER_BYTES));
        long buffer = number(settings, ProducerConfig.BUFFER_MEMORY_CONFIG);
        long partitions = Math.max(1, topics.partitions() + (moreAreComputed ? UNKNOWN_PARTITIONS : 0));
        IntSummaryStatistics limits =
                topics.limits().stream().mapToInt(TopicLimits::maxBytes).summaryStatistics();
        long batch = Math.min(
                Longs.constrainToRange(buffer / (2 * partitions), SMALLEST_BATCH, LARGEST_BATCH), limits.getMin());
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
