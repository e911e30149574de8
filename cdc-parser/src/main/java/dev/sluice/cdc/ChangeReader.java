package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.annotations.VisibleForTesting;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** A {@link CdcParser} for plain Java. It keeps buffers between messages, so reuse it, from one thread. */
public final class ChangeReader {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final int LARGE_INPUT_BYTES = 1 << 20;
    private static final String TOMBSTONE_NEEDS_A_CHOICE =
            "the message is a tombstone, which on a compacted topic may be all that is left of a delete."
                    + " Set the tombstone policy to delete, which removes the row that its key names, or to skip"
                    + " (tombstones in the builder, cdc.tombstones in a job, delimited-cdc.tombstones in SQL)";

    private final CdcParser parser;
    private final LineScanner line;
    private final FeedTables tables;
    private final LineParser lines;
    private final @Nullable TombstoneKeys tombstoneKeys;
    private final Charset charset;
    private final boolean transcodes;
    private final @Nullable ChangeHooks hooks;
    /** A line's changes wait here, so that a bad line hands on none. */
    private final List<Change> changes = new ArrayList<>();

    private boolean pairsOnly;
    private long skippedLines;
    private long tombstones;
    private long shortcutLines;

    // The input being read.
    private Origin origin = Origin.UNKNOWN;
    private long lineNumber;
    private @Nullable Header header;
    private @Nullable DmsLoad load;
    private final OriginalLines original = new OriginalLines();
    private @Nullable OldImage oldImage;

    /** The messages of a topic mostly repeat one header. */
    private @Nullable Header lastHeader;

    /** For lines like the last insert or update. */
    private @Nullable Shortcut shortcut;

    /** A before line that waits for its update. */
    private record OldImage(PackedRow row, boolean coversTheTable, DeadLetter ifUnpaired) {}

    ChangeReader(CdcParser parser) {
        this.parser = parser;
        line = new LineScanner(parser.syntax);
        tables = new FeedTables(parser);
        lines = new LineParser(parser, tables);
        tombstoneKeys = parser.layout.tombstones() == TombstonePolicy.DELETE ? new TombstoneKeys(parser, tables) : null;
        charset = Charset.forName(parser.syntax.charset());
        transcodes = !charset.equals(UTF_8);
        hooks = parser.hooks.getClass() == ChangeHooks.class ? null : InstantiationUtil.cloneUnchecked(parser.hooks);
        if (hooks != null) {
            hooks.open();
        }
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
            if (parser.layout.tombstones() == TombstonePolicy.FAIL) {
                throw new IllegalStateException(message.origin().locate(TOMBSTONE_NEEDS_A_CHOICE));
            }
            tombstones++;
            if (tombstoneKeys != null) {
                deleteByKey(tombstoneKeys, message, out, badLines);
            }
            return;
        }
        begin(message.origin());
        readPart(value, value.length, true, out, badLines);
    }

    /** Hands on the changes and bad lines of a stream of any length, and leaves it open. */
    public void read(InputStream stream, Origin source, Consumer<Change> out, Consumer<DeadLetter> badLines)
            throws IOException {
        StreamParts parts = new StreamParts(stream, source, this);
        while (!parts.ended()) {
            parts.readNext(out, badLines);
        }
    }

    /** Makes an old image at a message's end a bad line, for input such as dead letters, in which no update can follow. */
    public ChangeReader refusingLoneOldImages() {
        pairsOnly = true;
        return this;
    }

    /** Returns how many messages had no value. */
    public long tombstones() {
        return tombstones;
    }

    /** Returns how many lines were passed over by their table, their code or the truncate policy. */
    public long skippedLines() {
        return skippedLines;
    }

    /** Returns how many lines the {@link Shortcut} read, which nothing else shows. */
    @VisibleForTesting
    long shortcutLines() {
        return shortcutLines;
    }

    void reportTo(MetricGroup metrics) {
        metrics.gauge("tombstones", this::tombstones);
        metrics.gauge("skippedLines", this::skippedLines);
    }

    void begin(Origin source) {
        origin = source;
        lineNumber = 1;
        header = null;
        oldImage = null;
        load = source.partition() < 0 && FileNames.isDmsLoad(source.source())
                ? new DmsLoad(source.source(), parser.layout, lines)
                : null;
        if (parser.layout.header() || load != null) {
            shortcut = null;
        }
    }

    Syntax syntax() {
        return parser.syntax;
    }

    KnownColumns knownColumns() {
        return tables.knownColumns;
    }

    /** Closes the connection through which schemas are read, until it is needed again. Any thread may call it. */
    void disconnect() {
        tables.lookups.disconnect();
    }

    /** Returns {@link #disconnect} as an action that does not keep this reader's buffers. */
    Runnable disconnector() {
        return tables.lookups::disconnect;
    }

    long lineNumber() {
        return lineNumber;
    }

    Origin position() {
        return origin.atLine(lineNumber);
    }

    /** Reads whole physical lines, and returns the bytes used. Unless this part is the last, it leaves a line that may go on. */
    int readPart(byte[] bytes, int length, boolean last, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        try {
            return readLines(bytes, length, last, out, badLines);
        } catch (OutOfMemoryError e) {
            throw outOfMemory(length, e);
        }
    }

    /** Names the line, unless so little input is held that it cannot be the cause. The line is not bad: a larger heap reads it. */
    RuntimeException outOfMemory(int heldBytes, OutOfMemoryError error) {
        if (heldBytes < LARGE_INPUT_BYTES) {
            throw error;
        }
        RuntimeException named = new IllegalStateException(position()
                .locate(
                        "a heap of %d MiB ran out at this line, with %d MiB of input in hand; look for an unclosed quote, check the line ends, or raise the heap"
                                .formatted(Syntax.HEAP_BYTES >> 20, heldBytes >> 20)));
        named.addSuppressed(error);
        return named;
    }

    private int readLines(byte[] bytes, int length, boolean last, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        original.reset(bytes, length, lineNumber);
        byte[] text = transcodes ? toUtf8(bytes, length) : bytes;
        int end = transcodes ? text.length : length;
        line.reset(text);
        int at = lineNumber == 1 && Bytes.startsWith(text, 0, end, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
        for (; lineNumber <= parser.layout.skipLines() && at < end; lineNumber++) {
            at = Bytes.endOfLine(text, at, end) + 1;
        }
        while (at < end) {
            Shortcut quick = oldImage == null ? shortcut : null;
            int next = quick == null ? Shortcut.GAVE_UP : quick.read(text, at, end);
            if (quick != null && next != Shortcut.GAVE_UP) {
                shortcutLines++;
                out.accept(quick.change(position()));
                lineNumber++;
                at = next;
                continue;
            }
            line.scan(at, end);
            if (!last && line.mayContinue(end)) {
                return original.startOf(lineNumber);
            }
            if (!line.isEmpty()) {
                readLine(out, badLines);
            }
            lineNumber += line.physicalLines();
            at = line.next();
        }
        if (last && oldImage != null) {
            endWithOldImage(oldImage, out, badLines);
        }
        return length;
    }

    private void readLine(Consumer<Change> out, Consumer<DeadLetter> badLines) {
        OldImage waiting = oldImage;
        oldImage = null;
        changes.clear();
        Header above = header;
        boolean paired;
        try {
            paired = parseLine(waiting == null ? null : waiting.row()) == LineKind.UPDATE;
            applyHooks();
        } catch (BadInputException e) {
            if (isBlank()) {
                oldImage = waiting;
                return;
            }
            badLines.accept(deadLetter(
                    above != null && above.isSpelledBy(line)
                            ? "the line repeats the header, as it does where files were joined; remove it"
                            : String.valueOf(e.getMessage())));
            changes.clear();
            paired = false;
        }
        if (waiting != null && !paired) {
            badLines.accept(waiting.ifUnpaired());
        }
        for (int i = 0; i < changes.size(); i++) {
            out.accept(changes.get(i));
        }
    }

    private LineKind parseLine(@Nullable PackedRow oldRow) {
        if (parser.layout.header() && header == null) {
            if (!isBlank()) {
                // Even a faulty header is taken as one, or the first row would be.
                header = readHeader();
                header.check();
            }
            return LineKind.SKIP;
        }
        if (line.fault() != null) {
            throw new BadInputException(line.fault());
        }
        if (load != null) {
            if (isBlank()) {
                return LineKind.SKIP;
            }
            load.complete(line, headerNames());
        }
        if (header != null) {
            header.arrange(line);
        }
        LineKind kind = lines.kindOf(line);
        FeedTable table = kind == LineKind.SKIP ? null : lines.tableOf(line);
        if (table == null) {
            skippedLines++;
        } else if (kind == LineKind.TRUNCATE) {
            truncate(line.wholeText());
        } else if (kind == LineKind.BEFORE) {
            PackedRow row = table.planFor(line, true, headerNames()).row(line, true);
            oldImage = new OldImage(
                    row,
                    table.isCoveredBy(row.schema()),
                    deadLetter("this old image has no readable update after it; keep each pair of images together"));
        } else {
            LinePlan plan = table.planFor(line, kind == LineKind.DELETE, headerNames());
            if (kind != LineKind.DELETE
                    && hooks == null
                    && (header == null || header.isPlain())
                    && (load == null || load.isPlain())) {
                shortcut = plan.shortcut(parser.syntax, parser.layout);
            }
            lines.parse(line, kind, plan, kind == LineKind.UPDATE ? oldRow : null, position(), changes);
        }
        return table == null ? LineKind.SKIP : kind;
    }

    private Header readHeader() {
        if (lastHeader != null && load == null && lastHeader.isSpelledBy(line)) {
            return lastHeader;
        }
        TableSchema table = parser.tables.isOneTable() ? parser.tables.pinned().get(parser.tables.onlyTable()) : null;
        Header read = new Header(line, parser, table, load != null);
        lastHeader = load == null ? read : null;
        return read;
    }

    private List<String> headerNames() {
        return header == null ? List.of() : header.names();
    }

    /** The letter of a tombstone holds its key, and has no line number. */
    private void deleteByKey(
            TombstoneKeys keys, Message tombstone, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        byte[] key = requireNonNullElse(tombstone.key(), new byte[0]);
        changes.clear();
        try {
            PackedRow row = keys.read(transcodes ? toUtf8(key, key.length) : key);
            if (row != null) {
                changes.add(new Change(Operation.DELETE, row, tombstone.origin()));
            }
            applyHooks();
        } catch (BadInputException e) {
            badLines.accept(DeadLetter.of(
                    CdcParser.STAGE,
                    "the tombstone names no row to delete: " + e.getMessage(),
                    tombstone.origin(),
                    key));
            return;
        }
        changes.forEach(out);
    }

    /** A spreadsheet saves an empty row as bare delimiters. That is no row in a feed whose every line has an operation. */
    private boolean isBlank() {
        return line.fault() == null
                && (line.fields() == 1 || parser.layout.has(LineLayout.Role.OP))
                && IntStream.range(0, line.fields())
                        .allMatch(field -> line.text(field).isBlank());
    }

    /** The update is in the next message. Deleting now is right as long as that update brings the whole row. */
    private void endWithOldImage(OldImage image, Consumer<Change> out, Consumer<DeadLetter> badLines) {
        if (parser.syntax.missingMarker() != null || !image.coversTheTable() || pairsOnly) {
            badLines.accept(image.ifUnpaired());
            return;
        }
        changes.clear();
        changes.add(new Change(Operation.DELETE, image.row(), image.ifUnpaired().origin()));
        applyHooks();
        changes.forEach(out);
    }

    /** Applies the truncate policy to the statement in one of TiCDC's schema files, if that removes rows. */
    void readTicdcSchema(byte[] json, Consumer<DeadLetter> badLines) {
        Optional<String> removal = Optional.empty();
        try {
            removal = TicdcSchemaFile.parse(json).removalUnder(parser.tables);
            removal.ifPresent(this::truncate);
        } catch (BadInputException e) {
            byte[] input = removal.map(statement -> statement.getBytes(UTF_8)).orElse(json);
            badLines.accept(DeadLetter.of(CdcParser.STAGE, String.valueOf(e.getMessage()), position(), input));
        }
    }

    private void truncate(String text) {
        String problem =
                "%s is a truncate, which Sluice cannot apply; empty the table yourself, and set the truncate policy to go on"
                        .formatted(BadInputException.quote(text));
        switch (parser.layout.truncates()) {
            case FAIL -> throw new IllegalStateException(position().locate(problem));
            case DEAD_LETTER -> throw new BadInputException(problem);
            case SKIP -> skippedLines++;
        }
    }

    private void applyHooks() {
        if (hooks != null) {
            List<Change> parsed = List.copyOf(changes);
            changes.clear();
            for (Change change : parsed) {
                if (hooks.keep(change)) {
                    hooks.emit(hooks.rewrite(change), changes::add);
                }
            }
        }
    }

    private DeadLetter deadLetter(String reason) {
        return DeadLetter.of(CdcParser.STAGE, reason, position(), original.copy(lineNumber, line.physicalLines()));
    }

    /** Converts first, since a byte inside a GBK character can equal the delimiter. Malformed input stays malformed. */
    private byte[] toUtf8(byte[] bytes, int length) {
        String text = new String(bytes, 0, length, charset);
        byte[] utf8 = text.getBytes(UTF_8);
        if (text.indexOf('\uFFFD') >= 0) {
            byte[] replacement = "\uFFFD".getBytes(UTF_8);
            IntStream.range(0, utf8.length)
                    .filter(at -> Bytes.startsWith(utf8, at, utf8.length, replacement))
                    .forEach(at -> utf8[at] = (byte) 0xFF);
        }
        return utf8;
    }
}
