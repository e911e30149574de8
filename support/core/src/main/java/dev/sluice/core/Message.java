package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Bytes that are not parsed yet, and where they came from. The arrays are shared, so nobody may change them. */
@TypeInfo(SluiceTypes.MessageFactory.class)
public final class Message {
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final Origin origin;

    public Message(byte @Nullable [] value, Origin origin) {
        this(null, value, origin);
    }

    public Message(byte @Nullable [] key, byte @Nullable [] value, Origin origin) {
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

    /** Returns the value as UTF-8 text, which is empty for a tombstone. */
    @Override
    public String toString() {
        return value == null ? "" : new String(value, UTF_8);
    }
}
