package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/** Bytes that are not parsed yet, and where they came from. The array is shared, so nobody may change it. */
@TypeInfo(SluiceTypes.MessageFactory.class)
public final class Message {
    private final byte @Nullable [] value;
    private final Origin origin;

    public Message(byte @Nullable [] value, Origin origin) {
        this.value = value;
        this.origin = origin;
    }

    public static Message of(String text) {
        return new Message(text.getBytes(UTF_8), Origin.UNKNOWN);
    }

    /** Returns the bytes, or null for a Kafka tombstone. */
    public byte @Nullable [] value() {
        return value;
    }

    public Origin origin() {
        return origin;
    }
}
