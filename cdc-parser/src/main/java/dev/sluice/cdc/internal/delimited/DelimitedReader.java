package dev.sluice.cdc.internal.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cdc.LineKind;
import dev.sluice.cdc.internal.ChangeOutput;
import dev.sluice.cdc.internal.FileNames;
import dev.sluice.cdc.internal.Format;
import dev.sluice.cdc.internal.TableResolver;
import dev.sluice.cdc.internal.values.Bytes;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads delimited lines: an ordinary one by a {@link Shortcut}, and any other by the {@link LineScanner}. Not
 * thread-safe.
 */
final class DelimitedReader implements Format.Reader {
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final String UNPAIRED =
            "this old image has no readable update after it; keep each pair of images together";

    private final DelimitedFormat format;
    private final LineLayout layout;
    private final TableResolver resolver;
    private final ChangeOutput out;
    private final LineScanner line;
    private final KnownColumns knownColumns;
    private final FeedTables tables;
    private final LineParser lines;
    private final Charset charset;
    private final boolean transcodes;
    private @Nullable TombstoneKeys tombstoneKeys;

    // These fields describe the message or file that is being read.
    private Origin origin = Origin.UNKNOWN;
    private long lineNumber;
    private @Nullable Header header;
    private @Nullable DmsLoad load;
    private final OriginalLines original = new OriginalLines();
    private @Nullable OldImage oldImage;

    /** The last header that was parsed, kept because the messages of a topic mostly repeat one header. */
    private @Nullable Header lastHeader;

    /** Reads the lines that have the table and width of the last insert or update. */
    private @Nullable Shortcut shortcut;

    /** A before line that waits for its update. */
    @SuppressWarnings("ArrayRecordComponent")
    private record OldImage(PackedRow row, boolean coversTheTable, Origin origin, byte[] input) {}

    DelimitedReader(DelimitedFormat format, TableResolver resolver, ChangeOutput out) {
        this.format = format;
        this.resolver = resolver;
        this.out = out;
        layout = format.layout();
        line = new LineScanner(format.syntax());
        knownColumns = new KnownColumns(format, resolver.rules().pinned());
        tables = new FeedTables(format, resolver, knownColumns);
        lines = new LineParser(format, tables);
        charset = Charset.forName(format.syntax().charset());
        transcodes = !charset.equals(UTF_8);
    }

    @Override
    public void begin(Origin source) {
        origin = source;
        lineNumber = 1;
        header = null;
        oldImage = null;
        load = source.partition() < 0 && FileNames.isDmsLoad(source.source())
                ? new DmsLoad(source.source(), layout, lines)
                : null;
        if (layout.header() || load != null) {
            shortcut = null;
        }
    }

    @Override
    public Origin position() {
        return origin.atLine(lineNumber);
    }

    @Override
    public int read(byte[] bytes, int length, boolean last) {
        original.reset(bytes, length, lineNumber);
        byte[] text = transcodes ? toUtf8(bytes, length) : bytes;
        int end = transcodes ? text.length : length;
        line.reset(text);
        int at = lineNumber == 1 && Bytes.startsWith(text, 0, end, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
        for (; lineNumber <= layout.skipLines() && at < end; lineNumber++) {
            at = Bytes.endOfLine(text, at, end) + 1;
        }
        while (at < end) {
            Shortcut fastPath = oldImage == null ? shortcut : null;
            int next = fastPath == null ? Shortcut.GAVE_UP : fastPath.read(text, at, end);
            if (fastPath != null && next != Shortcut.GAVE_UP) {
                out.publishAtOnce(fastPath.change(position()));
                lineNumber++;
                at = next;
                continue;
            }
            line.scan(at, end);
            if (!last && line.mayContinue(end)) {
                return original.startOf(lineNumber);
            }
            if (!line.isEmpty()) {
                readLine();
            }
            lineNumber += line.physicalLines();
            at = line.next();
        }
        if (last && oldImage != null) {
            endWithOldImage(oldImage);
        }
        return length;
    }

    private void readLine() {
        OldImage waiting = oldImage;
        oldImage = null;
        Header currentHeader = header;
        boolean paired;
        try {
            paired = parseLine(waiting == null ? null : waiting.row()) == LineKind.UPDATE;
            out.applyHooks();
        } catch (BadInputException e) {
            if (isBlank()) {
                out.discard();
                oldImage = waiting;
                return;
            }
            String reason = currentHeader != null && currentHeader.hasSameTextAs(line)
                    ? "the line repeats the header, as it does where files were joined; remove it"
                    : String.valueOf(e.getMessage());
            out.refuse(reason, position(), originalLine());
            paired = false;
        }
        if (waiting != null && !paired) {
            out.setAside(UNPAIRED, waiting.origin(), waiting.input());
        }
        out.publish();
    }

    private LineKind parseLine(@Nullable PackedRow oldRow) {
        if (layout.header() && header == null) {
            if (!isBlank()) {
                // Even a faulty header is kept as the header. Otherwise the first row would be taken for it.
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
            out.skip();
            return LineKind.SKIP;
        }
        if (kind == LineKind.TRUNCATE) {
            out.truncate(line.wholeText(), position());
        } else if (kind == LineKind.BEFORE) {
            PackedRow row = table.planFor(line, true, headerNames()).row(line, true);
            oldImage = new OldImage(row, table.isCoveredBy(row.schema()), position(), originalLine());
        } else {
            stage(kind, table.planFor(line, kind == LineKind.DELETE, headerNames()), oldRow);
        }
        return kind;
    }

    /** Stages an insert, update or delete. {@code oldRow} is from the line before, if that gave one. */
    private void stage(LineKind kind, LinePlan plan, @Nullable PackedRow oldRow) {
        if (kind == LineKind.DELETE) {
            PackedRow before = plan.oldRow(line);
            out.delete(before != null ? before : plan.row(line, true), position());
            return;
        }
        if (out.takesChangesAtOnce() && (header == null || header.isPlain()) && (load == null || load.isPlain())) {
            shortcut = plan.shortcut(format.syntax(), layout);
        }
        if (kind == LineKind.INSERT) {
            out.insert(plan.row(line, false), position());
        } else {
            out.update(oldRow != null ? oldRow : plan.oldRow(line), plan.row(line, false), position());
        }
    }

    private Header readHeader() {
        if (lastHeader != null && load == null && lastHeader.hasSameTextAs(line)) {
            return lastHeader;
        }
        TableSchema table = resolver.rules().isOneTable() ? resolver.schemaOf(resolver.onlyTarget()) : null;
        Header read = new Header(line, format, table, load != null);
        lastHeader = load == null ? read : null;
        return read;
    }

    private List<String> headerNames() {
        return header == null ? List.of() : header.names();
    }

    /**
     * Returns whether the line is blank. A spreadsheet saves an empty row as bare delimiters, which count as blank in a
     * feed whose every line has an operation.
     */
    private boolean isBlank() {
        return line.fault() == null
                && (line.fields() == 1 || layout.has(LineLayout.Role.OP))
                && IntStream.range(0, line.fields())
                        .allMatch(field -> line.text(field).isBlank());
    }

    /**
     * Handles an old image at the end of a message, whose update is in the next message. Deleting the row now is
     * correct only if that update brings the whole row.
     */
    private void endWithOldImage(OldImage image) {
        if (format.syntax().missingMarker() != null || !image.coversTheTable() || format.loneOldImagesAreBad()) {
            out.setAside(UNPAIRED, image.origin(), image.input());
            return;
        }
        try {
            out.delete(image.row(), image.origin());
            out.applyHooks();
        } catch (BadInputException e) {
            out.refuse(String.valueOf(e.getMessage()), image.origin(), image.input());
        }
        out.publish();
    }

    private byte[] originalLine() {
        return original.copy(lineNumber, line.physicalLines());
    }

    @Override
    public @Nullable PackedRow readKey(byte[] key) {
        if (tombstoneKeys == null) {
            tombstoneKeys = new TombstoneKeys(format, tables, resolver.rules().isOneTable());
        }
        return tombstoneKeys.read(transcodes ? toUtf8(key, key.length) : key);
    }

    @Override
    public Map<String, List<String>> knownColumns() {
        return knownColumns.snapshot();
    }

    @Override
    public void restoreKnownColumns(Map<String, List<String>> stored) {
        knownColumns.restore(stored);
    }

    /**
     * Converts the input to UTF-8 before it is scanned, since a byte inside a GBK character can equal the delimiter.
     * Malformed input stays malformed.
     */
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
