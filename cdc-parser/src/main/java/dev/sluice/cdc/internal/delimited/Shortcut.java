package dev.sluice.cdc.internal.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Comparators;
import dev.sluice.cdc.LineKind;
import dev.sluice.cdc.internal.values.Bytes;
import dev.sluice.cdc.internal.values.CellParser;
import dev.sluice.cdc.internal.values.NumberParser;
import dev.sluice.cdc.internal.values.Unreadable;
import dev.sluice.core.Change;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.RowWriter;
import dev.sluice.core.TableSchema;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The parser's fast path: it reads an ordinary line in one pass, straight into its row. It gives up on anything else, a
 * bad value included, and the general path then reads that line from its start. So it never refuses a line itself. Not
 * thread-safe.
 */
final class Shortcut {
    static final int GAVE_UP = -1;
    private static final int MAX_LINE_BYTES = 16 << 10;

    /** A field and its column. A skipped field has none. */
    private record Cell(
            CellParser.@Nullable PlainReader parser,
            boolean nullable,
            @Nullable ColumnType type,
            boolean isText,
            int column,
            int slot,
            int maxBytes) {}

    private final Cell[] cells;
    private final RowWriter row;
    private final byte[] packed;
    private final byte[] delimiter;
    private final long delimiters;
    private final long delimiterWord;
    private final long delimiterMask;
    private final int quote;
    private final byte @Nullable [] nullMarker;
    private final byte @Nullable [] missingMarker;
    private final int maxLineBytes;
    /** The operation for each first byte of a line, or null if lines have no operation. */
    private final @Nullable Operation @Nullable [] operations;
    /** For each byte, whether a field that starts with it may be quoted, empty, a marker, ambiguous or malformed. */
    private final boolean[] isSpecialFirstByte = new boolean[256];

    private Operation operation = Operation.INSERT;
    private int size;

    /** The bitwise OR of the text's bytes, which shows whether any is not ASCII. */
    private long textBits;

    private Shortcut(TableSchema schema, FieldParser[] image, int fields, Syntax syntax, LineLayout layout) {
        maxLineBytes = Math.min(MAX_LINE_BYTES, syntax.lineLimit());
        row = new RowWriter(schema, maxLineBytes + Long.BYTES);
        packed = row.buffer();
        delimiter = syntax.delimiter().getBytes(UTF_8);
        quote = syntax.quote();
        delimiters = Bytes.repeated(delimiter[0]);
        delimiterWord = Bytes.wordFrom(delimiter, 0);
        delimiterMask = -1L >>> (Byte.SIZE * (Long.BYTES - delimiter.length));
        nullMarker = Syntax.bytesOf(syntax.nullMarker());
        missingMarker = Syntax.bytesOf(syntax.missingMarker());
        for (int first = 0; first < isSpecialFirstByte.length; first++) {
            isSpecialFirstByte[first] = first <= '\r'
                    || first == quote
                    || Bytes.isContinuation((byte) first)
                    || isInDelimiter(first)
                    || startsWith(nullMarker, first)
                    || startsWith(missingMarker, first);
        }
        int first = layout.has(LineLayout.Role.OP) ? 1 : 0;
        operations = first == 0
                ? null
                : IntStream.range(0, 256)
                        .mapToObj(
                                letter -> isSpecialFirstByte[letter] ? null : operationOf(layout.kindOfLetter(letter)))
                        .toArray(Operation[]::new);
        cells = new Cell[fields - first];
        Arrays.fill(cells, new Cell(null, true, null, false, -1, -1, 0));
        for (FieldParser field : image) {
            CellParser cell = field.cell();
            Column column = schema.column(cell.index());
            cells[field.field() - first] = new Cell(
                    cell.plainReader(),
                    column.nullable(),
                    column.type(),
                    column.type().isText(),
                    cell.index(),
                    row.slotOf(cell.index()),
                    column.type() == ColumnType.VARCHAR ? column.size() : maxLineBytes);
        }
    }

    /** Returns the shortcut for lines that fill every column, or null if the feed is not simple enough for one. */
    static @Nullable Shortcut of(
            TableSchema schema, FieldParser[] image, int fields, Syntax syntax, LineLayout layout) {
        int opField = layout.indexOf(LineLayout.Role.OP);
        boolean simple = !syntax.escapes()
                && syntax.delimiter().getBytes(UTF_8).length <= Long.BYTES
                && opField <= 0
                && image.length == schema.size()
                && layout.parts().stream()
                        .allMatch(part -> Set.of(LineLayout.Role.OP, LineLayout.Role.SKIP, LineLayout.Role.COLUMNS)
                                .contains(part.role()))
                && Arrays.stream(image)
                        .allMatch(field ->
                                field.field() != opField && field.cell().isPlain())
                && Comparators.isInOrder(
                        Arrays.stream(image)
                                .map(field -> field.cell().index())
                                .filter(i -> schema.column(i).type().isText())
                                .toList(),
                        Comparator.naturalOrder());
        return simple ? new Shortcut(schema, image, fields, syntax, layout) : null;
    }

    /** Reads the line that starts at {@code from}, and returns where the next one starts. */
    int read(byte[] input, int from, int limit) {
        int to = limit - from > maxLineBytes ? from + maxLineBytes : limit;
        int at = from;
        if (operations != null) {
            Operation named = operations[input[from] & 0xFF];
            if (named == null || !isDelimiterAt(input, from + 1, to)) {
                return GAVE_UP;
            }
            operation = named;
            at += 1 + delimiter.length;
        }
        int end = readFields(input, at, to);
        if (end <= from || !(Bytes.isAscii(textBits) || textIsWellFormed())) {
            return GAVE_UP;
        }
        end += end < to && input[end] == '\r' ? 1 : 0;
        return end == limit ? end : input[end] == '\n' ? end + 1 : GAVE_UP;
    }

    /** Returns the line that was read last. */
    Change change(Origin origin) {
        return new Change(operation, row.finish(size), origin);
    }

    /**
     * Checks all of the row's text as UTF-8 at once. That is sound because no cell may start in the middle of a
     * character.
     */
    private boolean textIsWellFormed() {
        return Bytes.isWellFormed(packed, row.variableStart(), size);
    }

    /** This method and those below return the position after what they have read, or {@link #GAVE_UP}. */
    private int readFields(byte[] input, int from, int to) {
        size = row.begin();
        textBits = 0;
        int at = from;
        try {
            for (int i = 0; ; ) {
                Cell cell = cells[i++];
                at = at == to || isSpecialFirstByte[input[at] & 0xFF]
                        ? readSpecialField(cell, input, at, to)
                        : readBare(cell, input, at, to);
                if (at == GAVE_UP || i == cells.length) {
                    return at;
                }
                if (!isDelimiterAt(input, at, to)) {
                    return GAVE_UP;
                }
                at += delimiter.length;
            }
        } catch (Unreadable e) {
            return GAVE_UP;
        }
    }

    private int readBare(Cell cell, byte[] input, int from, int to) {
        if (cell.isText) {
            int start = size;
            return endText(cell, start, append(input, from, to, delimiters));
        }
        int end = Bytes.indexOfStop(input, from, to, delimiters);
        return putValue(cell, input, from, end) ? end : GAVE_UP;
    }

    private int readSpecialField(Cell cell, byte[] input, int from, int to) {
        if (from < to && input[from] == quote) {
            return readQuoted(cell, input, from + 1, to);
        }
        int end = Bytes.indexOfStop(input, from, to, delimiters);
        if (Bytes.equals(input, from, end, missingMarker)
                || (from < end && (isInDelimiter(input[from]) || Bytes.isContinuation(input[from])))) {
            return GAVE_UP;
        }
        if (cell.parser != null && (Bytes.equals(input, from, end, nullMarker) || (from == end && !cell.isText))) {
            row.putNull(cell.column, size);
            return cell.nullable ? end : GAVE_UP;
        }
        return readBare(cell, input, from, to);
    }

    private int readQuoted(Cell cell, byte[] input, int from, int to) {
        long quotes = Bytes.repeated((byte) quote);
        if (!cell.isText) {
            int end = Bytes.indexOfStop(input, from, to, quotes);
            return end > from && end < to && input[end] == quote && putValue(cell, input, from, end)
                    ? end + 1
                    : GAVE_UP;
        }
        if (from < to && Bytes.isContinuation(input[from])) {
            return GAVE_UP;
        }
        int start = size;
        for (int at = from; ; at += 2) {
            at = append(input, at, to, quotes);
            if (at == to || input[at] != quote) {
                return GAVE_UP;
            }
            if (at + 1 == to || input[at + 1] != quote) {
                return endText(cell, start, at + 1);
            }
            packed[size++] = (byte) quote;
        }
    }

    /**
     * Copies text up to the next stop byte, eight bytes at a time. The next cell overwrites whatever was copied past
     * the stop.
     */
    private int append(byte[] input, int from, int to, long stops) {
        long seen = textBits;
        for (int at = from; ; at += Long.BYTES) {
            long word = Bytes.wordAt(input, at, to);
            row.putLong(size + at - from, word);
            seen |= word;
            long found = Bytes.stopsIn(word, stops);
            if (found != 0) {
                int end = at + Bytes.firstIn(found);
                size += end - from;
                textBits = seen;
                return end;
            }
        }
    }

    private int endText(Cell cell, int start, int end) {
        row.putInt(cell.slot, size);
        return size - start > cell.maxBytes ? GAVE_UP : end;
    }

    private boolean putValue(Cell cell, byte[] input, int from, int to) {
        if (cell.parser == null) {
            return true;
        }
        long bits = cell.parser.bitsOf(input, from, to);
        if (bits == NumberParser.NOT_PLAIN) {
            return false;
        }
        if (cell.type == ColumnType.INT64 || cell.type == ColumnType.DOUBLE) {
            row.putLong(cell.slot, bits);
            return true;
        }
        row.put(cell.column, bits);
        return cell.type == ColumnType.DECIMAL || row.holds(cell.column, bits);
    }

    private boolean isDelimiterAt(byte[] input, int at, int to) {
        return delimiter.length == 1
                ? at < to && input[at] == delimiter[0]
                : to - at >= delimiter.length && (Bytes.wordAt(input, at, to) & delimiterMask) == delimiterWord;
    }

    private boolean isInDelimiter(int value) {
        return com.google.common.primitives.Bytes.contains(delimiter, (byte) value);
    }

    private static boolean startsWith(byte @Nullable [] marker, int first) {
        return marker != null && marker.length > 0 && marker[0] == (byte) first;
    }

    /** Returns the operation for a kind of line. An update on the fast path has every cell, so it is an upsert. */
    private static @Nullable Operation operationOf(@Nullable LineKind kind) {
        return kind == LineKind.INSERT
                ? Operation.INSERT
                : kind == LineKind.UPDATE ? Operation.UPSERT : kind == LineKind.DELETE ? Operation.DELETE : null;
    }
}
