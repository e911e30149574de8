package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;

/** The stored form of a dead letter in Kafka: the input as the value, and the rest in headers. It may never change. */
final class DeadLetterRecords {
    private static final String PREFIX = "sluice.";
    private static final String ENCODING = PREFIX + "encoding";
    private static final String TOMBSTONE = PREFIX + "tombstone";
    private static final String VERSION = "1";
    private static final Message.Header FROM_ROUTER =
            new Message.Header(PREFIX + "stage", Dispatcher.STAGE.getBytes(UTF_8));
    private static final int MAX_REASON_CHARACTERS = 4000;

    private DeadLetterRecords() {}

    /**
     * Returns the letter with the key and headers of the record that it stands for. An input that is too large is
     * compressed.
     */
    static ProducerRecord<byte[], byte[]> toRecord(
            DeadLetter letter, ProducerRecord<byte[], byte[]> original, TopicLimits limits) {
        Headers headers =
                new RecordHeaders(original.headers().toArray()).remove(ENCODING).remove(TOMBSTONE);
        if (original.value() == null) {
            headers.add(TOMBSTONE, "true".getBytes(UTF_8));
        }
        Origin origin = letter.origin();
        ImmutableMap.of(
                        "version",
                        VERSION,
                        "time",
                        letter.time(),
                        "stage",
                        letter.stage(),
                        "reason",
                        Ascii.truncate(letter.reason(), MAX_REASON_CHARACTERS, "..."),
                        "source",
                        origin.source(),
                        "partition",
                        origin.partition(),
                        "offset",
                        origin.offset(),
                        "line",
                        origin.line())
                .forEach((name, value) ->
                        headers.add(PREFIX + name, value.toString().getBytes(UTF_8)));
        ProducerRecord<byte[], byte[]> record =
                new ProducerRecord<>(original.topic(), null, original.key(), letter.input(), headers);
        if (TopicLimits.sizeOf(record) > limits.maxBytes()) {
            record = new ProducerRecord<>(
                    original.topic(),
                    null,
                    original.key(),
                    gzip(letter.input()),
                    headers.add(ENCODING, "gzip".getBytes(UTF_8)));
        }
        try {
            limits.check(record);
        } catch (BadInputException e) {
            throw new IllegalStateException(
                    "%s. Its dead letter cannot be sent either: %s".formatted(letter, e.getMessage()), e);
        }
        return record;
    }

    static boolean isLetter(Headers headers) {
        return headers.lastHeader(PREFIX + "version") != null;
    }

    static DeadLetter fromRecord(Headers headers, byte[] value) throws IOException {
        checkArgument(
                VERSION.equals(text(headers, "version")),
                "This dead letter has format version %s; read it with a newer Sluice",
                text(headers, "version"));
        byte[] input = headers.lastHeader(ENCODING) == null
                ? value
                : new GZIPInputStream(new ByteArrayInputStream(value)).readAllBytes();
        Origin origin = new Origin(
                text(headers, "source"),
                Integer.parseInt(text(headers, "partition")),
                Long.parseLong(text(headers, "offset")),
                Long.parseLong(text(headers, "line")));
        return new DeadLetter(
                text(headers, "stage"), text(headers, "reason"), origin, input, Instant.parse(text(headers, "time")));
    }

    /** Returns the message that a letter of the router stands for, and any other message as it is. */
    static Message original(Message message) throws IOException {
        byte[] value = message.value();
        if (value == null || !message.headers().contains(FROM_ROUTER)) {
            return message;
        }
        Headers headers = MessageHeaders.toKafka(message);
        List<Message.Header> own = message.headers().stream()
                .filter(header -> !header.name().startsWith(PREFIX))
                .toList();
        return new Message(
                message.key(),
                headers.lastHeader(TOMBSTONE) != null
                        ? null
                        : fromRecord(headers, value).input(),
                message.origin(),
                own,
                message.timestampMillis());
    }

    private static String text(Headers headers, String name) {
        Header header = headers.lastHeader(PREFIX + name);
        checkArgument(header != null, "This record is no dead letter: it lacks the header %s%s", PREFIX, name);
        return new String(header.value(), UTF_8);
    }

    private static byte[] gzip(byte[] input) {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(compressed)) {
            out.write(input);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return compressed.toByteArray();
    }
}
