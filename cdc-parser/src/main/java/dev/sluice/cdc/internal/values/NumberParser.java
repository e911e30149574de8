package dev.sluice.cdc.internal.values;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import dev.sluice.core.Column;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.RowBytes;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/** Reads numbers from a range of ASCII that is trimmed and not empty. */
public final class NumberParser {
    /** The longest text of a number. It is far above any real one, but too short to make BigDecimal arithmetic slow. */
    static final int MAX_LENGTH = 1100;

    /** What the plain readers return for any other text. No plain number has this value. */
    public static final long NOT_PLAIN = Long.MIN_VALUE;

    static final int SAFE_DIGITS = 18;
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(SAFE_DIGITS + 1).toArray();
    /** The form of an integer. It accepts 7.0, but not 7.000, where the point may mark thousands. */
    private static final Pattern INTEGER = Pattern.compile("([+-]?\\d+)(\\.(0{1,2}|0{4,}))?");

    private static final Pattern NOT_FINITE = Pattern.compile("nan|[+-]?inf(inity)?", Pattern.CASE_INSENSITIVE);

    private static final String NOT_A_NUMBER = "is not a number; write it like -1234.5, or give the column a pattern";

    private NumberParser() {}

    /** Reads a sign and up to 18 digits. */
    static long plainLong(byte[] bytes, int from, int to) {
        int first = afterSign(bytes, from);
        long value = first == to ? -1 : Bytes.digits(bytes, first, to);
        return value < 0 ? NOT_PLAIN : bytes[from] == '-' ? -value : value;
    }

    /** Reads digits around a point as the column's unscaled value, if they surely fit. */
    static long plainDecimal(byte[] bytes, int from, int to, Column column) {
        int first = afterSign(bytes, from);
        // Most feeds write as many digits after the point as the column has.
        int usual = to - 1 - column.scale();
        int point = usual >= first && bytes[usual] == '.'
                ? usual
                : Bytes.indexOfEither(bytes, first, to, (byte) '.', (byte) '.');
        int fractionDigits = Math.max(0, to - point - 1);
        long whole = Bytes.digits(bytes, first, point);
        long fraction = Bytes.digits(bytes, to - fractionDigits, to);
        if ((whole | fraction) < 0
                || point - first + fractionDigits == 0
                || fractionDigits > column.scale()
                || point - first + column.scale() > Math.min(column.size(), SAFE_DIGITS)) {
            return NOT_PLAIN;
        }
        long unscaled =
                whole * POWERS_OF_TEN[column.scale()] + fraction * POWERS_OF_TEN[column.scale() - fractionDigits];
        return bytes[from] == '-' ? -unscaled : unscaled;
    }

    static long parseLong(byte[] bytes, int from, int to) {
        long plain = plainLong(bytes, from, to);
        if (plain != NOT_PLAIN) {
            return plain;
        }
        Matcher integer = INTEGER.matcher(text(bytes, from, to));
        if (!integer.matches()) {
            throw new Unreadable("is not an integer; write only digits and a sign, or give the column a pattern");
        }
        try {
            return Long.parseLong(integer.group(1));
        } catch (NumberFormatException e) {
            throw new Unreadable("is out of range; use a decimal column");
        }
    }

    static void parseDecimal(byte[] bytes, int from, int to, RowBuilder row, int index, Column column) {
        long plain = plainDecimal(bytes, from, to, column);
        if (plain != NOT_PLAIN) {
            RowBytes.setUnscaled(row, index, plain);
            return;
        }
        try {
            row.set(index, new BigDecimal(text(bytes, from, to)));
        } catch (NumberFormatException | ArithmeticException e) {
            throw new Unreadable(
                    NOT_FINITE.matcher(text(bytes, from, to)).matches()
                            ? "is a value that a decimal cannot hold; use a double column"
                            : NOT_A_NUMBER);
        }
    }

    static double parseDouble(byte[] bytes, int from, int to) {
        try {
            return isDecimalNotation(bytes, from, to)
                    ? inRange(JavaDoubleParser.parseDouble(bytes, from, to - from), bytes, from, to)
                    : notFinite(bytes, from, to);
        } catch (NumberFormatException e) {
            throw new Unreadable(NOT_A_NUMBER);
        }
    }

    static float parseFloat(byte[] bytes, int from, int to) {
        try {
            return (float)
                    (isDecimalNotation(bytes, from, to)
                            ? inRange(JavaFloatParser.parseFloat(bytes, from, to - from), bytes, from, to)
                            : notFinite(bytes, from, to));
        } catch (NumberFormatException e) {
            throw new Unreadable(NOT_A_NUMBER);
        }
    }

    /**
     * Returns whether the text may go to the floating-point parser, which would also accept Java's own spellings, such
     * as {@code 1d} and {@code 0x1p3}. No feed means those.
     */
    private static boolean isDecimalNotation(byte[] bytes, int from, int to) {
        int second = afterSign(bytes, from) + 1;
        return bytes[from] > ' '
                && bytes[to - 1] >= '.'
                && bytes[to - 1] <= '9'
                && (second >= to || (bytes[second] | 0x20) != 'x');
    }

    private static double inRange(double value, byte[] bytes, int from, int to) {
        if (Double.isInfinite(value) || (value == 0 && !isZero(bytes, from, to))) {
            throw new Unreadable("is out of range; use a wider column");
        }
        return value;
    }

    private static boolean isZero(byte[] bytes, int from, int to) {
        for (int at = from; at < to && (bytes[at] | 0x20) != 'e'; at++) {
            if (bytes[at] > '0') {
                return false;
            }
        }
        return true;
    }

    private static double notFinite(byte[] bytes, int from, int to) {
        String text = text(bytes, from, to);
        if (!NOT_FINITE.matcher(text).matches()) {
            throw new Unreadable(NOT_A_NUMBER);
        }
        return text.equalsIgnoreCase("nan")
                ? Double.NaN
                : text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }

    private static int afterSign(byte[] bytes, int from) {
        return bytes[from] == '-' || bytes[from] == '+' ? from + 1 : from;
    }

    private static String text(byte[] bytes, int from, int to) {
        if (to - from > MAX_LENGTH) {
            throw new Unreadable("is too long for a number; check the delimiter");
        }
        return new String(bytes, from, to - from, ISO_8859_1);
    }
}
