package dev.sluice.core;

import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * Where an input came from, for error messages and dead letters.
 *
 * @param source a topic or a file; empty when unknown
 * @param partition the Kafka partition, or -1
 * @param offset the Kafka offset, or -1
 * @param line the line within the message or file, from 1; 0 when unknown
 */
@PublicEvolving
public record Origin(String source, int partition, long offset, long line) {
    public static final Origin UNKNOWN = of("");

    /** Returns the origin of a file or any other named input. */
    public static Origin of(String source) {
        return new Origin(source, -1, -1, 0);
    }

    public static Origin kafka(String topic, int partition, long offset) {
        return new Origin(topic, partition, offset, 0);
    }

    /** Returns the origin of a {@link Change} or a {@link Message}. That of any other record is unknown. */
    public static Origin ofRecord(@Nullable Object record) {
        return record instanceof Change change
                ? change.origin()
                : record instanceof Message message ? message.origin() : UNKNOWN;
    }

    public Origin atLine(long number) {
        return new Origin(source, partition, offset, number);
    }

    /** Returns a message that opens with this origin, if anything is known of it. */
    public String locate(String message) {
        return equals(UNKNOWN) ? message : this + ": " + message;
    }

    @Override
    public String toString() {
        String place = partition < 0 ? source : "topic " + source + ", partition " + partition + ", offset " + offset;
        return line == 0 ? place : (place.isEmpty() ? "" : place + ", ") + "line " + line;
    }
}
