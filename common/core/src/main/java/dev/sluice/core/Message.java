package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Bytes that are not parsed yet, and where they came from. The arrays are shared, so nobody may change them. */
@PublicEvolving
@TypeInfo(SluiceTypes.MessageFactory.class)
public final class Message {
    /** The timestamp of a message that has none, as in Kafka. */
    public static final long NO_TIMESTAMP = -1;

    /** A header of a Kafka record. A name may repeat. */
    @SuppressWarnings("ArrayRecordComponent") // equals and hashCode read the array's content.
    public record Header(String name, byte @Nullable [] value) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Header that && name.equals(that.name) && Arrays.equals(value, that.value);
        }

        @Override
        public int hashCode() {
            return Objects.hash(name, Arrays.hashCode(value));
        }
    }

    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final Origin origin;
    private final List<Header> headers;
    private final long timestampMillis;

    public Message(byte @Nullable [] value, Origin origin) {
        this(null, value, origin);
    }

    public Message(byte @Nullable [] key, byte @Nullable [] value, Origin origin) {
        this(key, value, origin, List.of(), NO_TIMESTAMP);
    }

    public Message(
            byte @Nullable [] key, byte @Nullable [] value, Origin origin, List<Header> headers, long timestampMillis) {
        this.headers = List.copyOf(headers);
        this.timestampMillis = timestampMillis;
        this.key = key;
        this.value = value;
        this.origin = origin;
    }

    public static Message of(String text) {
        return new Message(text.getBytes(UTF_8), Origin.UNKNOWN);
    }

    public byte @Nullable [] key() {
        return key;
    }

    /** Returns the bytes, or null for a Kafka tombstone. */
    public byte @Nullable [] value() {
        return value;
    }

    public Origin origin() {
        return origin;
    }

    public List<Header> headers() {
        return headers;
    }

    /** Returns the record's time in milliseconds since 1970, or {@link #NO_TIMESTAMP}. */
    public long timestampMillis() {
        return timestampMillis;
    }

    /** Returns the value as UTF-8 text, which is empty for a tombstone. */
    @Override
    public String toString() {
        return value == null ? "" : new String(value, UTF_8);
    }
}
