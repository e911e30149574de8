package dev.sluice.cdc.internal.values;

import com.google.common.base.Utf8;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads byte ranges eight bytes at a step. In a word, the first byte is the lowest. */
public final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Bytes() {}

    /** Returns the eight bytes at {@code from}, with zeros for those from {@code to} on. */
    public static long wordAt(byte[] bytes, int from, int to) {
        if (to - from >= Long.BYTES) {
            return (long) WORDS.get(bytes, from);
        }
        if (to >= Long.BYTES) {
            return from == to
                    ? 0
                    : (long) WORDS.get(bytes, to - Long.BYTES) >>> (Byte.SIZE * (Long.BYTES - (to - from)));
        }
        long word = 0;
        for (int at = to - 1; at >= from; at--) {
            word = word << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return word;
    }

    /** Returns the first place of either byte, or {@code to}. */
    public static int indexOfEither(byte[] bytes, int from, int to, byte one, byte other) {
        long ones = repeated(one);
        long others = repeated(other);
        int at = from;
        while (true) {
            long word = wordAt(bytes, at, to);
            long found = zeroBytes(word ^ ones) | zeroBytes(word ^ others);
            if (found != 0 || to - at <= Long.BYTES) {
                return Math.min(to, at + firstIn(found));
            }
            at += Long.BYTES;
        }
    }

    /** Returns the eight bytes at {@code from}, with zeros for those past the array's end. */
    public static long wordFrom(byte[] bytes, int from) {
        return wordAt(bytes, from, bytes.length);
    }

    /** Returns the first place that {@link #stopsIn} marks, or {@code to}. */
    public static int indexOfStop(byte[] bytes, int from, int to, long stops) {
        for (int at = from; ; at += Long.BYTES) {
            long found = stopsIn(wordAt(bytes, at, to), stops);
            if (found != 0) {
                return at + firstIn(found);
            }
        }
    }

    /**
     * Marks the first stop byte in a word by setting its high bit. A stop is the byte that {@code stops}
     * {@link #repeated repeats}, or a control character up to carriage return, including the zeros past the end of a
     * range.
     */
    public static long stopsIn(long word, long stops) {
        return zeroBytes(word ^ stops) | ((word - ('\r' + 1) * ONES) & ~word & HIGH_BITS);
    }

    public static int firstIn(long marks) {
        return Long.numberOfTrailingZeros(marks) >>> 3;
    }

    public static long repeated(byte value) {
        return (value & 0xFF) * ONES;
    }

    public static boolean isContinuation(byte value) {
        return value < (byte) 0xC0;
    }

    public static boolean isAscii(long word) {
        return (word & HIGH_BITS) == 0;
    }

    public static boolean equals(byte[] bytes, int from, int to, byte @Nullable [] other) {
        return other != null && other.length == to - from && startsWith(bytes, from, to, other);
    }

    /** Returns the number that up to 18 digits make, or a negative one if the range holds anything else. */
    public static long digits(byte[] bytes, int from, int to) {
        if (to - from <= Long.BYTES) {
            return eightDigits(bytes, from, to);
        }
        long high = to - from <= 2 * Long.BYTES
                ? eightDigits(bytes, from, to - Long.BYTES)
                : to - from <= NumberParser.SAFE_DIGITS ? digits(bytes, from, to - Long.BYTES) : -1;
        long low = eightDigits(bytes, to - Long.BYTES, to);
        return (high | low) < 0 ? -1 : high * 100_000_000 + low;
    }

    /**
     * Parses up to eight digits by combining neighbours in three steps. A loop of varying length would cause branch
     * mispredictions.
     */
    private static long eightDigits(byte[] bytes, int from, int to) {
        if (from == to) {
            return 0;
        }
        long digits = (wordFrom(bytes, from) ^ '0' * ONES) << (Byte.SIZE * (Long.BYTES - (to - from)));
        if (!isAscii(digits | (digits + (0x7F - 9) * ONES))) {
            return -1;
        }
        long pairs = ((digits * (10 << 8 | 1)) >>> 8) & 0x00FF00FF00FF00FFL;
        long fours = ((pairs * (100 << 16 | 1)) >>> 16) & 0x0000FFFF0000FFFFL;
        return (fours * (10_000L << 32 | 1)) >>> 32;
    }

    public static int endOfLine(byte[] bytes, int from, int to) {
        return indexOfEither(bytes, from, to, (byte) '\n', (byte) '\n');
    }

    public static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
        if (to - from < prefix.length) {
            return false;
        }
        if (prefix.length <= 3) {
            int last = prefix.length - 1;
            return last < 0
                    || (bytes[from] == prefix[0]
                            && bytes[from + last] == prefix[last]
                            && bytes[from + last / 2] == prefix[last / 2]);
        }
        return Arrays.equals(bytes, from, from + prefix.length, prefix, 0, prefix.length);
    }

    public static boolean isUtf8(byte[] bytes, int from, int to) {
        // Overlapping words cover a short range without a loop, whose
        // varying length would cause branch mispredictions.
        int last = Math.max(from, to - Long.BYTES);
        long all = wordAt(bytes, from, to)
                | wordAt(bytes, Math.min(from + Long.BYTES, last), to)
                | wordAt(bytes, last, to);
        for (int at = from + 2 * Long.BYTES; at < last; at += Long.BYTES) {
            all |= (long) WORDS.get(bytes, at);
        }
        return isAscii(all) || isWellFormed(bytes, from, to);
    }

    /**
     * Returns whether the range is well-formed UTF-8. It checks that continuation bytes appear exactly where lead bytes
     * require them, and leaves the few lead bytes with further rules to Guava.
     */
    public static boolean isWellFormed(byte[] bytes, int from, int to) {
        long suspectBits = 0;
        long expectedContinuations = 0;
        for (int at = from; at < to; at += Long.BYTES) {
            long word = wordAt(bytes, at, to);
            long leads = word & word << 1 & HIGH_BITS;
            long longLeads = leads & word << 2;
            suspectBits |= (word & HIGH_BITS & ~leads) ^ (expectedContinuations | leads << 8 | longLeads << 16);
            suspectBits |= (longLeads & word << 3)
                    | zeroBytes((word | ONES) ^ 0xC1 * ONES)
                    | zeroBytes(word ^ 0xE0 * ONES)
                    | zeroBytes(word ^ 0xED * ONES);
            expectedContinuations = leads >>> 56 | longLeads >>> 48;
        }
        return (suspectBits | expectedContinuations) == 0 || Utf8.isWellFormed(bytes, from, to - from);
    }

    /** Sets the high bit of the lowest zero byte. Higher bits may be set falsely. */
    private static long zeroBytes(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }
}
