package dev.sluice.core;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Little-endian integers of 1, 2, 4 or 8 bytes inside a row. */
final class Slots {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Slots() {}

    static int getInt(byte[] row, int at) {
        return (int) INT.get(row, at);
    }

    static void putInt(byte[] row, int at, int value) {
        INT.set(row, at, value);
    }

    static long getLong(byte[] row, int at) {
        return (long) LONG.get(row, at);
    }

    static void putLong(byte[] row, int at, long value) {
        LONG.set(row, at, value);
    }

    static long get(byte[] row, int at, int width) {
        return switch (width) {
            case 8 -> getLong(row, at);
            case 4 -> getInt(row, at);
            case 2 -> (short) SHORT.get(row, at);
            default -> row[at];
        };
    }

    static void put(byte[] row, int at, int width, long value) {
        switch (width) {
            case 8 -> putLong(row, at, value);
            case 4 -> putInt(row, at, (int) value);
            case 2 -> SHORT.set(row, at, (short) value);
            default -> row[at] = (byte) value;
        }
    }
}
