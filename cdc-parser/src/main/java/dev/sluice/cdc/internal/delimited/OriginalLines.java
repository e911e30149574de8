package dev.sluice.cdc.internal.delimited;

import dev.sluice.cdc.internal.values.Bytes;
import java.util.Arrays;

/** Finds physical lines, by rising number, in the bytes as they arrived, before any change of charset. */
final class OriginalLines {
    private byte[] bytes = {};
    private int length;
    private long number;
    private int start;

    void reset(byte[] input, int inputLength, long firstNumber) {
        bytes = input;
        length = inputLength;
        number = firstNumber;
        start = 0;
    }

    int startOf(long line) {
        for (; number < line; number++) {
            start = Math.min(length, Bytes.endOfLine(bytes, start, length) + 1);
        }
        return start;
    }

    /** Returns these lines without the last one's line end. */
    byte[] copy(long line, int count) {
        int from = startOf(line);
        int end = Bytes.endOfLine(bytes, from, length);
        for (int more = count - 1; more > 0 && end < length; more--) {
            end = Bytes.endOfLine(bytes, end + 1, length);
        }
        return Arrays.copyOfRange(bytes, from, end > from && bytes[end - 1] == '\r' ? end - 1 : end);
    }
}
