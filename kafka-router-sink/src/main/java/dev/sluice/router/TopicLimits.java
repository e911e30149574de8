package dev.sluice.router;

import com.google.common.base.Utf8;
import dev.sluice.core.BadInputException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Which records a topic takes. The last two limits are on how far a timestamp may be from the present. */
record TopicLimits(int maxBytes, boolean needsKey, long maxMillisBehind, long maxMillisAhead) {
    /** The limits to assume for a topic whose settings this client may not read. */
    static final TopicLimits KAFKAS_DEFAULTS =
            new TopicLimits(1 << 20, false, Long.MAX_VALUE, Duration.ofHours(1).toMillis());

    /** The most bytes that Kafka adds for a batch of one record, and for each header. */
    private static final int RECORD_OVERHEAD_BYTES = 97;

    private static final int HEADER_OVERHEAD_BYTES = 10;

    private static final String MAX_BEHIND_SETTING = "message.timestamp.before.max.ms";
    private static final String MAX_AHEAD_SETTING = "message.timestamp.after.max.ms";

    static TopicLimits of(Config topic) {
        return new TopicLimits(
                Integer.parseInt(topic.get("max.message.bytes").value()),
                topic.get("cleanup.policy").value().contains("compact"),
                timeLimit(topic, MAX_BEHIND_SETTING),
                timeLimit(topic, MAX_AHEAD_SETTING));
    }

    /** Brokers before Kafka 3.6 have one setting for both directions, and brokers since 4.0 lack it. */
    private static long timeLimit(Config topic, String setting) {
        ConfigEntry type = topic.get("message.timestamp.type");
        if (type != null && "LogAppendTime".equals(type.value())) {
            return Long.MAX_VALUE;
        }
        return Stream.of(setting, "message.timestamp.difference.max.ms")
                .map(topic::get)
                .filter(Objects::nonNull)
                .mapToLong(entry -> Long.parseLong(entry.value()))
                .filter(millis -> millis != Long.MAX_VALUE)
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }

    TopicLimits atMost(int bytes) {
        return new TopicLimits(Math.min(maxBytes, bytes), needsKey, maxMillisBehind, maxMillisAhead);
    }

    void check(ProducerRecord<byte[], byte[]> record) {
        long bytes = sizeOf(record);
        if (bytes > maxBytes) {
            throw new BadInputException(
                    "it takes %d bytes, and topic '%s' allows %d; raise the topic's max.message.bytes, and max.request.size if you set it"
                            .formatted(bytes, record.topic(), maxBytes));
        }
        if (needsKey && record.key() == null) {
            throw new BadInputException(
                    "it has no key, and topic '%s' is compacted; give it one".formatted(record.topic()));
        }
        if (record.timestamp() != null) {
            checkTime(record.timestamp(), record.topic());
        }
    }

    /** Refuses a timestamp outside the topic's limits. The broker would refuse the whole batch for one such record. */
    private void checkTime(long timestamp, String topic) {
        long millisAhead = timestamp - System.currentTimeMillis();
        boolean ahead = millisAhead > 0;
        long limit = ahead ? maxMillisAhead : maxMillisBehind;
        if (Math.abs(millisAhead) > limit) {
            throw new BadInputException(
                    "its timestamp is %s, and topic '%s' allows only %d ms %s now; correct the time, or raise the topic's %s"
                            .formatted(
                                    Instant.ofEpochMilli(timestamp),
                                    topic,
                                    limit,
                                    ahead ? "after" : "before",
                                    ahead ? MAX_AHEAD_SETTING : MAX_BEHIND_SETTING));
        }
    }

    static long sizeOf(ProducerRecord<byte[], byte[]> record) {
        long bytes = RECORD_OVERHEAD_BYTES + length(record.key()) + length(record.value());
        for (Header header : record.headers().toArray()) {
            bytes += HEADER_OVERHEAD_BYTES + Utf8.encodedLength(header.key()) + length(header.value());
        }
        return bytes;
    }

    private static long length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
