package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.annotations.VisibleForTesting;
import dev.sluice.cdc.internal.ChangeOutput;
import dev.sluice.cdc.internal.Format;
import dev.sluice.cdc.internal.TableResolver;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * A {@link CdcParser} for plain Java. It keeps buffers between messages, so reuse it, from one thread, and close it at
 * the end.
 */
@PublicEvolving
public final class ChangeReader implements AutoCloseable {
    private static final int LARGE_INPUT_BYTES = 1 << 20;
    private static final String TOMBSTONE_NEEDS_A_CHOICE =
            "the message is a tombstone, which on a compacted topic may be all that is left of a delete."
                    + " Set the tombstone policy to delete, which removes the row that its key names, or to skip"
                    + " (tombstones in the builder, cdc.tombstones in a job, delimited-cdc.tombstones in SQL)";

    private final CdcParser parser;
    private final TableResolver tables;
    private final @Nullable RunningHooks hooks;
    private final ChangeOutput output;
    private final Format.Reader input;
    private long tombstones;

    /** The reader must be {@link #open opened} before its first input. */
    ChangeReader(CdcParser parser) {
        this.parser = parser;
        tables = new TableResolver(parser.tables);
        hooks = parser.hooks == null ? null : new RunningHooks(parser.hooks);
        output = new ChangeOutput(parser.truncates, hooks);
        input = parser.format.newReader(tables, output);
    }

    /** Returns a message's changes, or throws a {@link BadInputException} for its first bad line. */
    public List<Change> read(Message message) {
        List<Change> all = new ArrayList<>();
        read(message, all::add, letter -> {
            throw new BadInputException(letter.toString());
        });
        return all;
    }

    /** Hands on a message's changes and its bad lines, in order. */
    public void read(Message message, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        byte[] value = message.value();
        if (value == null) {
            output.directTo(out, badLines);
            readTombstone(message);
        } else {
            input.begin(message.origin());
            readPart(value, value.length, true, out, badLines);
        }
    }

    /** Hands on the changes and bad lines of a stream of any length, and leaves it open. */
    public void read(InputStream stream, Origin source, Consumer<Change> out, Consumer<DeadLetter> badLines)
            throws IOException {
        StreamParts parts = new StreamParts(stream, source, this);
        while (!parts.ended()) {
            parts.readNext(out, badLines);
        }
    }

    /** Returns how many messages had no value. */
    public long tombstones() {
        return tombstones;
    }

    /** Returns how many lines were passed over by their table, their code or the truncate policy. */
    public long skippedLines() {
        return output.skippedLines();
    }

    /** Closes the hooks, and the connection through which schemas are read. */
    @Override
    public void close() {
        disconnect();
        if (hooks != null) {
            hooks.close();
        }
    }

    /**
     * Opens a new copy of the hooks. A reader that was closed may be opened again, and still knows the tables that it
     * has met.
     */
    ChangeReader open(HookContext context) {
        if (hooks != null) {
            hooks.open(context);
        }
        return this;
    }

    /** Returns how many lines took the format's fast path, which tests could not otherwise observe. */
    @VisibleForTesting
    long shortcutLines() {
        return output.linesPublishedAtOnce();
    }

    void reportTo(MetricGroup metrics) {
        metrics.gauge("tombstones", this::tombstones);
        metrics.gauge("skippedLines", this::skippedLines);
    }

    Format format() {
        return parser.format;
    }

    void begin(Origin source) {
        input.begin(source);
    }

    Origin position() {
        return input.position();
    }

    Map<String, List<String>> knownColumns() {
        return input.knownColumns();
    }

    void restoreKnownColumns(Map<String, List<String>> stored) {
        input.restoreKnownColumns(stored);
    }

    /** Closes the connection through which schemas are read, until it is needed again. Any thread may call it. */
    void disconnect() {
        tables.disconnect();
    }

    /** Returns an object that closes what {@link #close} does, without keeping this reader's buffers alive. */
    AutoCloseable resources() {
        TableResolver connection = tables;
        RunningHooks open = hooks;
        return () -> {
            try (open) {
                connection.disconnect();
            }
        };
    }

    /** Reads part of an input, with the contract of {@link Format.Reader#read}. */
    int readPart(byte[] bytes, int length, boolean last, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        output.directTo(out, badLines);
        try {
            return input.read(bytes, length, last);
        } catch (OutOfMemoryError e) {
            throw outOfMemory(length, e);
        }
    }

    /**
     * Returns a failure that names the line, or rethrows the error if too little input is held to have caused it. The
     * line is not bad input, since a larger heap would read it.
     */
    RuntimeException outOfMemory(int heldBytes, OutOfMemoryError error) {
        if (heldBytes < LARGE_INPUT_BYTES) {
            throw error;
        }
        RuntimeException named = new IllegalStateException(position()
                .locate(
                        "a heap of %d MiB ran out at this line, with %d MiB of input in hand; look for an unclosed quote, check the line ends, or raise the heap"
                                .formatted(Runtime.getRuntime().maxMemory() >> 20, heldBytes >> 20)));
        named.addSuppressed(error);
        return named;
    }

    /** Applies the truncate policy to the statement in one of TiCDC's schema files, if that removes rows. */
    void readTicdcSchema(byte[] json, Consumer<DeadLetter> badLines) {
        output.directTo(change -> {}, badLines);
        Optional<String> removal = Optional.empty();
        try {
            removal = TicdcSchemaFile.parse(json).removalUnder(parser.tables);
            removal.ifPresent(statement -> output.truncate(statement, position()));
        } catch (BadInputException e) {
            byte[] kept = removal.map(statement -> statement.getBytes(UTF_8)).orElse(json);
            output.refuse(String.valueOf(e.getMessage()), position(), kept);
        }
    }

    private void readTombstone(Message tombstone) {
        if (parser.tombstones == TombstonePolicy.FAIL) {
            throw new IllegalStateException(tombstone.origin().locate(TOMBSTONE_NEEDS_A_CHOICE));
        }
        tombstones++;
        if (parser.tombstones == TombstonePolicy.SKIP) {
            return;
        }
        byte[] key = requireNonNullElse(tombstone.key(), new byte[0]);
        try {
            PackedRow row = input.readKey(key);
            if (row != null) {
                output.delete(row, tombstone.origin());
            }
            output.applyHooks();
        } catch (BadInputException e) {
            // The letter of a tombstone holds its key, and has no line number.
            output.refuse("the tombstone names no row to delete: " + e.getMessage(), tombstone.origin(), key);
        }
        output.publish();
    }
}
