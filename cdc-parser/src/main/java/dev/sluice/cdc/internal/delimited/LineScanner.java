package dev.sluice.cdc.internal.delimited;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Ints;
import dev.sluice.cdc.internal.values.Bytes;
import dev.sluice.core.BadInputException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Divides one line of UTF-8 at a time into fields, without copying any but those it must unescape. Not thread-safe. */
final class LineScanner {
    private static final byte BARE = 0;
    private static final byte QUOTED = 1;
    /** The field's text is in {@link #unescaped}, not in the input. */
    private static final byte REWRITTEN = 2;

    private static final byte NULL = 4;
    private static final byte MISSING = 8;

    private final Syntax syntax;
    private final byte[] delimiter;
    private final boolean delimiterOverlapsItself;
    private final int quote;
    private final boolean escapes;
    private final byte @Nullable [] nullMarker;
    private final byte @Nullable [] missingMarker;
    private final int maxLineBytes;

    private int[] starts = new int[16];
    private int[] ends = new int[16];
    private byte[] flags = new byte[16];
    private int fields;
    private byte[] unescaped = {};
    private int unescapedSize;

    private byte[] input = {};

    private int lineStart;
    private int lineEnd;
    private int next;
    private int insertedFields;
    private boolean spansLines;
    private boolean quoteIsOpen;
    private @Nullable String fault;

    LineScanner(Syntax syntax) {
        byte[] bytes = syntax.delimiter().getBytes(UTF_8);
        delimiter = bytes;
        delimiterOverlapsItself = IntStream.range(1, bytes.length)
                .anyMatch(shift -> Arrays.equals(bytes, shift, bytes.length, bytes, 0, bytes.length - shift));
        quote = syntax.quote();
        escapes = syntax.escapes();
        nullMarker = Syntax.bytesOf(syntax.nullMarker());
        missingMarker = Syntax.bytesOf(syntax.missingMarker());
        maxLineBytes = syntax.lineLimit();
        this.syntax = syntax;
    }

    void reset(byte[] bytes) {
        input = bytes;
    }

    /** Scans the line that starts at {@code from}. Even after a {@link #fault()}, it knows where the next line starts. */
    void scan(int from, int to) {
        lineStart = from;
        fields = 0;
        insertedFields = 0;
        unescapedSize = 0;
        spansLines = false;
        quoteIsOpen = false;
        fault = null;
        int at = from;
        while (true) {
            at = at < to && input[at] == quote ? quotedField(at, to) : bareField(at, to);
            if (at == to || input[at] == '\n') {
                break;
            }
            at += delimiter.length;
        }
        next = Math.min(at + 1, to);
        lineEnd = withoutCarriageReturn(from, at);
        if (lineEnd - from > maxLineBytes) {
            fault = syntax.lineIsTooLong();
        }
    }

    /** Scans the line again, which undoes any inserted or moved fields. The line must have no fault. */
    void scanAgain() {
        scan(lineStart, next);
    }

    /** Adds a field that the input lacks. */
    void insert(int field, byte[] text) {
        int start = reserve(text.length);
        System.arraycopy(text, 0, unescaped, start, text.length);
        unescapedSize += text.length;
        add(start, unescapedSize, REWRITTEN);
        move(fields - 1, field);
        insertedFields++;
    }

    /** Moves a field to another place, keeping the order of the rest. */
    void move(int from, int to) {
        int first = Math.min(from, to);
        int end = Math.max(from, to) + 1;
        int distance = Integer.signum(from - to);
        Ints.rotate(starts, distance, first, end);
        Ints.rotate(ends, distance, first, end);
        com.google.common.primitives.Bytes.rotate(flags, distance, first, end);
    }

    void dropEmptyLastFields(int most) {
        for (int dropped = 0; dropped < most && endsInEmptyField(); dropped++) {
            fields--;
        }
    }

    boolean endsInEmptyField() {
        return fields > 1 && starts[fields - 1] == ends[fields - 1];
    }

    /**
     * Scans an unquoted field. Like {@link #quotedField}, it returns where the field ends: at a delimiter, a line feed
     * or the end of the input.
     */
    private int bareField(int from, int to) {
        int end = escapes ? endOfEscapedField(from, to) : endOfField(from, to);
        int textEnd = end == to || input[end] == '\n' ? withoutCarriageReturn(from, end) : end;
        if (delimiterOverlapsItself && fields > 0) {
            checkDelimiterCannotShift(from, textEnd);
        }
        if (Bytes.equals(input, from, textEnd, nullMarker)) {
            add(from, textEnd, NULL);
        } else if (Bytes.equals(input, from, textEnd, missingMarker)) {
            add(from, textEnd, MISSING);
        } else if (escapes && Bytes.indexOfEither(input, from, textEnd, (byte) '\\', (byte) '\\') < textEnd) {
            addUnescaped(from, textEnd);
        } else {
            add(from, textEnd, BARE);
        }
        return fields > Syntax.MAX_FIELDS
                ? giveUp(
                        end,
                        to,
                        "the line has more than " + Syntax.MAX_FIELDS
                                + " fields; check the delimiter and the line ends")
                : end;
    }

    private int endOfField(int from, int to) {
        int at = Bytes.indexOfEither(input, from, to, delimiter[0], (byte) '\n');
        while (delimiter.length > 1 && !endsField(at, to)) {
            at = Bytes.indexOfEither(input, at + 1, to, delimiter[0], (byte) '\n');
        }
        return at;
    }

    private int endOfEscapedField(int from, int to) {
        int at = from;
        while (!endsField(at, to)) {
            if (input[at++] == '\\' && at < to) {
                spansLines |= input[at++] == '\n';
            }
        }
        return at;
    }

    private boolean endsField(int at, int to) {
        return at == to || input[at] == '\n' || Bytes.startsWith(input, at, to, delimiter);
    }

    private int quotedField(int opening, int to) {
        boolean doubled = false;
        int at = opening + 1;
        while (true) {
            at = Bytes.indexOfEither(input, at, to, (byte) quote, (byte) '\n');
            if (at == to) {
                quoteIsOpen = true;
                return badQuote(opening, to, "opens a quote that is never closed; close it");
            } else if (input[at] == '\n') {
                spansLines = true;
                at++;
            } else if (at + 1 < to && input[at + 1] == quote) {
                doubled = true;
                at += 2;
            } else {
                break;
            }
        }
        int end = at + 1 < to && input[at + 1] == '\r' && (at + 2 == to || input[at + 2] == '\n') ? at + 2 : at + 1;
        if (!endsField(end, to)) {
            return badQuote(
                    opening,
                    to,
                    "has an unclosed quote, or text after its closing quote; double each quote inside a value, and check the delimiter");
        }
        if (doubled) {
            addUndoubled(opening + 1, at);
        } else {
            add(opening + 1, at, QUOTED);
        }
        return fields > Syntax.MAX_FIELDS
                ? giveUp(end, to, "the line has more than " + Syntax.MAX_FIELDS + " fields; check the line ends")
                : end;
    }

    /**
     * Records a fault for a bad quote. It skips only the line on which the quote opens, since later lines may be
     * intact.
     */
    private int badQuote(int opening, int to, String problem) {
        return giveUp(
                opening,
                to,
                "field %d, %s, %s".formatted(fields + 1, shown(opening, Bytes.endOfLine(input, opening, to)), problem));
    }

    private int giveUp(int from, int to, String problem) {
        fault = problem;
        return Bytes.endOfLine(input, from, to);
    }

    /**
     * Records a fault if the delimiter's position is ambiguous. With {@code ||}, the bytes {@code a|||b} could be
     * {@code a|} and {@code b} as well as {@code a} and {@code |b}.
     */
    private void checkDelimiterCannotShift(int from, int end) {
        for (int shift = 1; shift < delimiter.length && fault == null; shift++) {
            if (Bytes.startsWith(input, from - delimiter.length + shift, end, delimiter)
                    && (flags[fields - 1] & QUOTED) == 0) {
                fault =
                        "field %d, %s, is ambiguous: its start could as well end the field before, because the delimiter overlaps itself; quote it or use another delimiter"
                                .formatted(fields + 1, shown(from, end));
            }
        }
    }

    private void addUndoubled(int from, int to) {
        int start = reserve(to - from);
        int size = start;
        for (int at = from; at < to; at += input[at] == quote ? 2 : 1) {
            unescaped[size++] = input[at];
        }
        unescapedSize = size;
        add(start, size, (byte) (QUOTED | REWRITTEN));
    }

    private void addUnescaped(int from, int to) {
        int start = reserve(to - from);
        int at = from;
        while (at < to) {
            int value = input[at++];
            if (value == '\\') {
                value = at < to ? unescape(input[at++]) : Integer.MIN_VALUE;
                if (value == Integer.MIN_VALUE && fault == null) {
                    fault = "field %d, %s, has an unknown escape; write a backslash as two"
                            .formatted(fields + 1, shown(from, to));
                }
            }
            unescaped[unescapedSize++] = (byte) value;
        }
        add(start, unescapedSize, REWRITTEN);
    }

    private int unescape(byte escaped) {
        return switch (escaped) {
            case 'n' -> '\n';
            case 'r' -> '\r';
            case 't' -> '\t';
            case '0' -> 0;
            default ->
                escaped >= 0
                                && Character.isLetterOrDigit(escaped)
                                && new String(delimiter, ISO_8859_1).indexOf(escaped) < 0
                        ? Integer.MIN_VALUE
                        : escaped;
        };
    }

    private int reserve(int bytes) {
        if (unescapedSize + bytes > unescaped.length) {
            unescaped = Arrays.copyOf(unescaped, 2 * (unescapedSize + bytes));
        }
        return unescapedSize;
    }

    private void add(int start, int end, byte flag) {
        if (fields == starts.length) {
            starts = Arrays.copyOf(starts, 2 * fields);
            ends = Arrays.copyOf(ends, 2 * fields);
            flags = Arrays.copyOf(flags, 2 * fields);
        }
        starts[fields] = start;
        ends[fields] = end;
        flags[fields++] = flag;
    }

    private int withoutCarriageReturn(int from, int end) {
        return end > from && input[end - 1] == '\r' ? end - 1 : end;
    }

    private String shown(int from, int to) {
        return BadInputException.quote(new String(input, from, Math.min(to - from, 400), UTF_8));
    }

    /** Returns why the line cannot be divided, or null if it can. */
    @Nullable
    String fault() {
        return fault;
    }

    /** Returns whether the line could go on if the input did. */
    boolean mayContinue(int to) {
        return quoteIsOpen || (next == to && lineEnd >= to - 1 && escapes && spansLines);
    }

    boolean isEmpty() {
        return lineEnd == lineStart;
    }

    int next() {
        return next;
    }

    /** Returns the number of physical lines that this line takes. */
    int physicalLines() {
        int lines = 1;
        for (int at = lineStart; spansLines && at < lineEnd; at++) {
            lines += input[at] == '\n' ? 1 : 0;
        }
        return lines;
    }

    int fields() {
        return fields;
    }

    int insertedFields() {
        return insertedFields;
    }

    byte[] bytes(int field) {
        return (flags[field] & REWRITTEN) == 0 ? input : unescaped;
    }

    int start(int field) {
        return starts[field];
    }

    int end(int field) {
        return ends[field];
    }

    boolean isQuoted(int field) {
        return (flags[field] & QUOTED) != 0;
    }

    boolean isMarker(int field) {
        return flags[field] >= NULL;
    }

    boolean isMissing(int field) {
        return flags[field] == MISSING;
    }

    boolean isUtf8(int field) {
        return Bytes.isUtf8(bytes(field), starts[field], ends[field]);
    }

    String text(int field) {
        return new String(bytes(field), starts[field], ends[field] - starts[field], UTF_8);
    }

    boolean hasText(String text) {
        return Bytes.equals(input, lineStart, lineEnd, text.getBytes(UTF_8));
    }

    /** Returns the line for an error message: all of it, or its start if it is very long. */
    String wholeText() {
        return new String(input, lineStart, Math.min(lineEnd - lineStart, 10_000), UTF_8);
    }
}
