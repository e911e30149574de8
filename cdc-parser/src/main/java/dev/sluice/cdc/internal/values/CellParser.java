package dev.sluice.cdc.internal.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.util.Base64;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Turns the UTF-8 text of a value into the cell of one column, exactly or not at all. Not thread-safe. */
public final class CellParser {
    // Each constant holds a word's letters in one long, as Bytes reads them.
    private static final long TRUE = 0x65757274;
    private static final long FALSE = 0x65736C6166L;
    private static final long YES = 0x736579;
    private static final long NO = 0x6F6E;

    private static final String BARE_NUMBER_PROBLEM =
            "is a bare number; give the column a pattern, such as yyyyMMdd, or for a count since 1970 epoch-seconds, epoch-millis, epoch-micros or epoch-days. Have a spreadsheet save its day numbers as dates";

    public interface PlainReader {
        /**
         * Returns the packed form of a value without spaces around it, or {@link NumberParser#NOT_PLAIN} if it needs
         * {@link #parse}.
         */
        long bitsOf(byte[] bytes, int from, int to);
    }

    private final int index;
    private final Column column;
    private final ColumnType type;
    private final ValueFormats formats;
    private final TimeParser times;
    private final @Nullable PatternParser pattern;

    public CellParser(TableSchema schema, int index, ValueFormats formats) {

        this.index = index;
        this.formats = formats;
        column = schema.column(index);
        type = column.type();
        times = new TimeParser(formats);
        String text = formats.patterns().get(column.name());
        pattern = text == null ? null : new PatternParser(column, text, times);
    }

    public int index() {
        return index;
    }

    public Column column() {
        return column;
    }

    /** Returns whether the column is text, or one that {@link #plainReader} reads. */
    public boolean isPlain() {
        return pattern == null && type != ColumnType.BINARY;
    }

    /**
     * Returns the fast path's reader for this column. Each type has its own, so that the JIT compiles them separately;
     * inlined together, they run a third slower in some JVMs.
     */
    public PlainReader plainReader() {
        return switch (type) {
            case BOOL -> CellParser::parseBoolean;
            case FLOAT -> (bytes, from, to) -> Float.floatToIntBits(NumberParser.parseFloat(bytes, from, to));
            case DOUBLE -> (bytes, from, to) -> Double.doubleToLongBits(NumberParser.parseDouble(bytes, from, to));
            case DECIMAL -> (bytes, from, to) -> NumberParser.plainDecimal(bytes, from, to, column);
            case DATE -> times::parseDays;
            case TIMESTAMP -> times::parseMicros;
            default -> NumberParser::plainLong;
        };
    }

    /**
     * Sets the cell, or returns false if the text stands for no value, as empty text does outside text columns.
     *
     * @param bytes well-formed UTF-8
     * @param quoted whether the text was in quotes, which makes an empty binary value
     * @throws BadInputException if the column cannot hold the value
     */
    public boolean parse(byte[] bytes, int from, int to, boolean quoted, RowBuilder row) {
        try {
            return parseValue(bytes, from, to, quoted, row);
        } catch (Unreadable e) {
            String text = new String(bytes, from, to - from, UTF_8);
            boolean isCount = isTime()
                    && pattern == null
                    && EpochUnit.COUNT.matcher(text.strip()).matches()
                    && !text.matches("0+");
            throw BadInputException.inColumn(column, text, isCount ? BARE_NUMBER_PROBLEM : e.problem());
        }
    }

    private boolean isTime() {
        return type == ColumnType.DATE || type == ColumnType.TIMESTAMP;
    }

    private boolean parseValue(byte[] bytes, int from, int to, boolean quoted, RowBuilder row) {
        if (type.isText()) {
            row.setBytes(index, bytes, from, to - from);
            return true;
        }
        while (from < to && isSpace(bytes[from])) {
            from++;
        }
        while (from < to && isSpace(bytes[to - 1])) {
            to--;
        }
        if (from == to && !(type == ColumnType.BINARY && quoted)) {
            return false;
        }
        if (isTime() && (pattern == null || !pattern.isEpoch()) && TimeParser.isZeroDate(bytes, from, to)) {
            if (formats.zeroDatesAreNull()) {
                return false;
            }
            throw new Unreadable("is a zero date, which is no day; to read it as null, set cdc.zero-dates=null");
        }
        if (pattern != null) {
            pattern.parse(new String(bytes, from, to - from, UTF_8), row, index);
            return true;
        }
        switch (type) {
            case BOOL -> row.setBoolean(index, parseBoolean(bytes, from, to) == 1);
            case FLOAT -> row.setFloat(index, NumberParser.parseFloat(bytes, from, to));
            case DOUBLE -> row.setDouble(index, NumberParser.parseDouble(bytes, from, to));
            case DECIMAL -> NumberParser.parseDecimal(bytes, from, to, row, index, column);
            case DATE -> row.setLong(index, times.parseDays(bytes, from, to));
            case TIMESTAMP -> row.setLong(index, times.parseMicros(bytes, from, to));
            case BINARY -> row.set(index, parseBinary(new String(bytes, from, to - from, ISO_8859_1)));
            default -> row.setLong(index, NumberParser.parseLong(bytes, from, to));
        }
        return true;
    }

    static boolean isSpace(byte b) {
        return b == ' ' || b == '\t';
    }

    /** Returns 1 for true and 0 for false. */
    private static int parseBoolean(byte[] bytes, int from, int to) {
        long word = Bytes.wordFrom(bytes, from) & -1L >>> (Byte.SIZE * (Long.BYTES - (to - from)));
        // Sets the lower-case bit of each letter.
        word |= (word & 0x4040404040404040L) >>> 1;
        // Bitwise OR avoids branches, which the processor could not predict here.
        int isTrue = oneIfEqual(word, TRUE)
                | oneIfEqual(word, 't')
                | oneIfEqual(word, '1')
                | oneIfEqual(word, 'y')
                | oneIfEqual(word, YES);
        if ((isTrue
                                | oneIfEqual(word, FALSE)
                                | oneIfEqual(word, 'f')
                                | oneIfEqual(word, '0')
                                | oneIfEqual(word, 'n')
                                | oneIfEqual(word, NO))
                        == 0
                || to - from > Long.BYTES
                || bytes[to - 1] == 0) {
            throw new Unreadable("is not a boolean; write true or false, t or f, 1 or 0, y or n");
        }
        return isTrue;
    }

    private static int oneIfEqual(long word, long spelling) {
        return Long.numberOfLeadingZeros(word ^ spelling) / Long.SIZE;
    }

    private byte[] parseBinary(String text) {
        try {
            return formats.hexBinary()
                    ? HexFormat.of()
                            .parseHex(text.startsWith("0x") || text.startsWith("\\x") ? text.substring(2) : text)
                    : Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw new Unreadable("is not " + (formats.hexBinary() ? "hexadecimal" : "base64")
                    + "; check the setting for binary cells");
        }
    }
}
