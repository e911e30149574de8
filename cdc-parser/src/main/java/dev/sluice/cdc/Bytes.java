package dev.sluice.cdc;

import com.google.common.base.Utf8;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads byte ranges eight bytes at a step. In a word, the first byte is the lowest. */
final class Bytes {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Bytes() {}

    /** Returns the eight bytes at {@code from}, with zeros for those from {@code to} on. */
    static long wordAt(byte[] bytes, int from, int to) {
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
    static int indexOfEither(byte[] bytes, int from, int to, byte one, byte other) {
        long ones = (one & 0xFF) * ONES;
        long others = (other & 0xFF) * ONES;
        int at = from;
        while (true) {
            long word = wordAt(bytes, at, to);
            long found = zeroBytes(word ^ ones) | zeroBytes(word ^ others);
            if (found != 0 || to - at <= Long.BYTES) {
                return Math.min(to, at + (Long.numberOfTrailingZeros(found) >>> 3));
            }
            at += Long.BYTES;
        }
    }

    static int endOfLine(byte[] bytes, int from, int to) {
        return indexOfEither(bytes, from, to, (byte) '\n', (byte) '\n');
    }

    static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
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

    static boolean isUtf8(byte[] bytes, int from, int to) {
        // Overlapping words cover a short range without a loop, whose varying length the processor would guess wrong.
        int last = Math.max(from, to - Long.BYTES);
        long all = wordAt(bytes, from, to)
                | wordAt(bytes, Math.min(from + Long.BYTES, last), to)
                | wordAt(bytes, last, to);
        for (int at = from + 2 * Long.BYTES; at < last; at += Long.BYTES) {
            all |= (long) WORDS.get(bytes, at);
        }
        return (all & HIGH_BITS) == 0 || Utf8.isWellFormed(bytes, from, to - from);
    }

    /** Sets the high bit of the lowest zero byte. Higher bits may be set falsely. */
    private static long zeroBytes(long word) {
        return (word - ONES) & ~word & HIGH_BITS;
    }
}
