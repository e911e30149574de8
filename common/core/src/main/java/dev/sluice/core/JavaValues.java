package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Bytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Date;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Converts between cells and Java objects, exactly or not at all. */
final class JavaValues {
    private static final long MICROS_PER_SECOND = 1_000_000;

    private JavaValues() {}

    static Object read(PackedRow row, int column) {
        return switch (row.schema.types[column]) {
            case BOOL -> row.getBoolean(column);
            case INT8 -> (byte) row.bits(column);
            case INT16 -> (short) row.bits(column);
            case INT32 -> (int) row.bits(column);
            case INT64 -> row.bits(column);
            case FLOAT -> Float.intBitsToFloat((int) row.bits(column));
            case DOUBLE -> row.getDouble(column);
            case DECIMAL -> readDecimal(row, column);
            case STRING, VARCHAR -> requireNonNull(row.getString(column));
            case BINARY -> requireNonNull(row.getBytes(column));
            case DATE -> LocalDate.ofEpochDay(row.bits(column));
            case TIMESTAMP -> Instant.EPOCH.plus(row.bits(column), ChronoUnit.MICROS);
        };
    }

    private static BigDecimal readDecimal(PackedRow row, int column) {
        int scale = row.schema.column(column).scale();
        if (row.schema.widths[column] == Long.BYTES) {
            return BigDecimal.valueOf(row.bits(column), scale);
        }
        int at = row.start(column);
        ByteBuffer bigEndian = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(Slots.getLong(row.bytes, at + Long.BYTES))
                .putLong(Slots.getLong(row.bytes, at));
        return new BigDecimal(new BigInteger(bigEndian.array()), scale);
    }

    static void write(RowBuilder row, int column, Object value) {
        ColumnType type = row.schema().types[column];
        if (value.getClass() != type.javaClass()) {
            convert(row, column, type, value);
            return;
        }
        switch (type) {
            case BOOL -> row.setBoolean(column, (Boolean) value);
            case INT32 -> row.setLong(column, (Integer) value);
            case INT64 -> row.setLong(column, (Long) value);
            case DOUBLE -> row.setDouble(column, (Double) value);
            case STRING, VARCHAR -> writeText(row, column, (String) value);
            default -> convert(row, column, type, value);
        }
    }

    private static void convert(RowBuilder row, int column, ColumnType type, Object value) {
        if (type.isText() && (value instanceof CharSequence || value instanceof Character || value instanceof UUID)) {
            writeText(row, column, value.toString());
        } else if (type.isText() && value instanceof Enum<?> constant) {
            writeText(row, column, constant.name());
        } else if (value instanceof Number number && Number.class.isAssignableFrom(type.javaClass())) {
            writeNumber(row, column, number);
        } else if (type == ColumnType.BINARY && value instanceof byte[] bytes) {
            row.setBytes(column, bytes, 0, bytes.length);
        } else if (type == ColumnType.BINARY && value instanceof ByteBuffer buffer) {
            byte[] bytes = new byte[buffer.remaining()];
            buffer.duplicate().get(bytes);
            row.setBytes(column, bytes, 0, bytes.length);
        } else if (type == ColumnType.DATE && value instanceof LocalDate date) {
            row.setLong(column, date.toEpochDay());
        } else if (type == ColumnType.DATE && value instanceof java.sql.Date date) {
            row.setLong(column, date.toLocalDate().toEpochDay());
        } else {
            Instant instant = type == ColumnType.TIMESTAMP ? toInstant(value) : null;
            if (instant == null) {
                throw row.refuse(
                        column,
                        value,
                        "has class %s; give it as %s"
                                .formatted(
                                        value.getClass().getSimpleName(),
                                        type.javaClass().getSimpleName()));
            }
            writeInstant(row, column, instant);
        }
    }

    private static void writeText(RowBuilder row, int column, String text) {
        byte[] utf8 = text.getBytes(UTF_8);
        // getBytes writes '?' for an unpaired surrogate.
        // The slow, exact check is needed only if the text has a '?' of its own.
        if (text.indexOf('?') < 0
                ? Bytes.contains(utf8, (byte) '?')
                : !UTF_8.newEncoder().canEncode(text)) {
            throw row.refuse(column, text, "holds half of a surrogate pair; cut text between code points");
        }
        row.setBytes(column, utf8, 0, utf8.length);
    }

    private static void writeNumber(RowBuilder row, int column, Number number) {
        ColumnType type = row.schema().types[column];
        if (type.isInteger() && isPrimitiveInteger(number)) {
            row.setLong(column, number.longValue());
        } else if (type == ColumnType.DOUBLE
                && (number instanceof Double || number instanceof Float || sameValue(number, number.doubleValue()))) {
            row.setDouble(column, number.doubleValue());
        } else if (type == ColumnType.FLOAT && (number instanceof Float || sameValue(number, number.floatValue()))) {
            row.setFloat(column, number.floatValue());
        } else if (type == ColumnType.DOUBLE || type == ColumnType.FLOAT) {
            throw row.refuse(
                    column,
                    number,
                    "would be rounded; convert it to a " + type.javaClass().getSimpleName() + " yourself");
        } else if (!isFinite(number)) {
            throw row.refuse(column, number, "is not finite; use a double column");
        } else if (type == ColumnType.DECIMAL) {
            writeDecimal(row, column, toDecimal(number));
        } else {
            try {
                row.setLong(column, toDecimal(number).longValueExact());
            } catch (ArithmeticException e) {
                throw row.refuse(column, number, "is not a whole number in range; use a decimal column");
            }
        }
    }

    private static void writeDecimal(RowBuilder row, int column, BigDecimal value) {
        Column type = row.schema().column(column);
        // Both checks precede setScale, which would take forever on an exponent like 1e999999999.
        if (value.signum() != 0 && (long) value.precision() - value.scale() > type.size() - type.scale()) {
            throw row.refuse(column, value, "has too many digits before the point; use a wider column");
        }
        BigDecimal exact = value.scale() > type.scale() || value.signum() == 0 ? value.stripTrailingZeros() : value;
        if (exact.scale() > type.scale()) {
            throw row.refuse(column, value, "would lose digits after the point; round it first or use a larger scale");
        }
        row.setUnscaled(
                column, exact.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue());
    }

    private static void writeInstant(RowBuilder row, int column, Instant instant) {
        if (instant.getNano() % 1000 != 0) {
            throw row.refuse(
                    column,
                    instant,
                    "is finer than a microsecond; use truncatedTo(ChronoUnit.MICROS), or give the sink cutFractions()");
        }
        try {
            row.setLong(
                    column,
                    Math.addExact(
                            Math.multiplyExact(instant.getEpochSecond(), MICROS_PER_SECOND), instant.getNano() / 1000));
        } catch (ArithmeticException e) {
            throw row.refuse(column, instant, "is too far from 1970; correct the time");
        }
    }

    /** Returns a time truncated to microseconds, and any other value unchanged. */
    static Object cutToMicros(Object value) {
        Instant instant = toInstant(value);
        return instant == null ? value : instant.truncatedTo(ChronoUnit.MICROS);
    }

    private static @Nullable Instant toInstant(Object value) {
        if (value instanceof Instant || value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
            return Instant.from((TemporalAccessor) value);
        }
        if (value instanceof LocalDateTime local) {
            return local.toInstant(ZoneOffset.UTC);
        }
        return value instanceof Date date && !(value instanceof java.sql.Date || value instanceof java.sql.Time)
                ? date.toInstant()
                : null;
    }

    /**
     * Returns whether converting to a float or double kept the number: it prints the same, as 0.1 does, or is equal in
     * binary.
     */
    private static boolean sameValue(Number original, Number converted) {
        if (original instanceof Double exact && exact.equals(converted.doubleValue())) {
            return true;
        }
        return isFinite(original) && isFinite(converted) && toDecimal(original).compareTo(toDecimal(converted)) == 0;
    }

    private static boolean isFinite(Number number) {
        return !(number instanceof Double || number instanceof Float) || Double.isFinite(number.doubleValue());
    }

    private static boolean isPrimitiveInteger(Number number) {
        return number instanceof Long || number instanceof Integer || number instanceof Short || number instanceof Byte;
    }

    private static BigDecimal toDecimal(Number number) {
        return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
    }
}
