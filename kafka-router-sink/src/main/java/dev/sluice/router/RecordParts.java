package dev.sluice.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.sluice.core.BadInputException;
import dev.sluice.core.internal.UserCode;
import java.io.Serializable;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.connector.kafka.sink.HeaderProvider;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** The user's functions that make a Kafka record's key, value, headers and timestamp. */
record RecordParts<T>(
        List<SerializationSchema<T>> values,
        @Nullable SerializationSchema<T> key,
        @Nullable HeaderProvider<T> headers,
        @Nullable SerializableFunction<T, Instant> timestamp,
        @Nullable Rule<? super T> tombstone)
        implements Serializable {
    private static final Instant LATEST_TIME = Instant.ofEpochMilli(Long.MAX_VALUE);

    void open(SerializationSchema.InitializationContext context) throws Exception {
        for (SerializationSchema<T> serializer : key == null ? values : Iterables.concat(values, List.of(key))) {
            serializer.open(context);
        }
    }

    /** Returns the record, or throws a {@link BadInputException}. */
    ProducerRecord<byte[], byte[]> assemble(T record, String topic, int serializer, @Nullable Long flinkTime) {
        try {
            byte[] keyBytes = key == null ? null : key.serialize(record);
            boolean deletes = tombstone != null && tombstone.test(record);
            byte[] value = deletes ? null : values.get(serializer).serialize(record);
            if (value == null && (!deletes || keyBytes == null)) {
                throw new BadInputException(
                        deletes
                                ? "it is a tombstone without a key; give it one"
                                : "its serializer returned null; use tombstoneWhen if that is meant");
            }
            Long time = timestamp != null
                    ? Long.valueOf(millisOf(timestamp.apply(record)))
                    : flinkTime != null && flinkTime >= 0 ? flinkTime : null;
            Headers recordHeaders = headers == null ? null : headers.getHeaders(record);
            return new ProducerRecord<>(topic, null, time, keyBytes, value, recordHeaders);
        } catch (RuntimeException e) {
            throw UserCode.failure("Serializing", record, e);
        }
    }

    private static long millisOf(@Nullable Instant time) {
        if (time == null || time.isBefore(Instant.EPOCH) || time.isAfter(LATEST_TIME)) {
            throw new BadInputException(
                    "its timestamp is %s, which Kafka cannot hold; give a time since 1970".formatted(time));
        }
        return time.toEpochMilli();
    }

    /**
     * Returns as much of an unsendable record as can be serialized: everything but its timestamp, or else only its
     * value, or else its {@code toString()}.
     */
    ProducerRecord<byte[], byte[]> salvage(T record, String topic, int serializer) {
        try {
            return new RecordParts<>(values, key, headers, null, tombstone).assemble(record, topic, serializer, null);
        } catch (BadInputException whole) {
            try {
                return new RecordParts<>(values, null, null, null, null).assemble(record, topic, serializer, null);
            } catch (BadInputException value) {
                return new ProducerRecord<>(topic, String.valueOf(record).getBytes(UTF_8));
            }
        }
    }
}
