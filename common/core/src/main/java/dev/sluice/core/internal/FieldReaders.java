package dev.sluice.core.internal;

import com.google.common.base.Enums;
import com.google.common.primitives.Primitives;
import dev.sluice.core.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Date;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Converts a cell's value to the class of a field. It reads back the classes that {@code RowBuilder.set} writes, but a
 * number only into a class that holds every value of its column.
 */
final class FieldReaders {
    private record Conversion(Class<?> field, Set<ColumnType> columns, UnaryOperator<Object> convert) {}

    private static final Set<ColumnType> TEXT = EnumSet.of(ColumnType.STRING, ColumnType.VARCHAR);
    private static final Set<ColumnType> INTEGERS = EnumSet.range(ColumnType.INT8, ColumnType.INT64);

    @SuppressWarnings("JavaUtilDate") // Users' classes may have such fields.
    private static final List<Conversion> CONVERSIONS = List.of(
            ofNumber(Short.class, Set.of(ColumnType.INT8), Number::shortValue),
            ofNumber(Integer.class, Set.of(ColumnType.INT8, ColumnType.INT16), Number::intValue),
            ofNumber(Long.class, INTEGERS, Number::longValue),
            ofNumber(BigInteger.class, INTEGERS, number -> BigInteger.valueOf(number.longValue())),
            ofNumber(BigDecimal.class, INTEGERS, number -> BigDecimal.valueOf(number.longValue())),
            ofNumber(Double.class, Set.of(ColumnType.FLOAT), Number::doubleValue),
            new Conversion(UUID.class, TEXT, text -> UUID.fromString((String) text)),
            new Conversion(Character.class, TEXT, text -> onlyCharacterOf((String) text)),
            new Conversion(ByteBuffer.class, Set.of(ColumnType.BINARY), bytes -> ByteBuffer.wrap((byte[]) bytes)),
            new Conversion(java.sql.Date.class, Set.of(ColumnType.DATE), day -> java.sql.Date.valueOf((LocalDate) day)),
            ofTime(LocalDateTime.class, time -> LocalDateTime.ofInstant(time, ZoneOffset.UTC)),
            ofTime(OffsetDateTime.class, time -> time.atOffset(ZoneOffset.UTC)),
            ofTime(ZonedDateTime.class, time -> time.atZone(ZoneOffset.UTC)),
            ofTime(Timestamp.class, Timestamp::from),
            ofTime(Date.class, FieldReaders::toExactDate));

    private FieldReaders() {}

    /**
     * Returns the conversion, if there is one. It throws an {@link IllegalArgumentException} for a value that the field
     * cannot hold.
     */
    static Optional<UnaryOperator<Object>> find(ColumnType column, Class<?> field) {
        Class<?> boxed = Primitives.wrap(field);
        if (boxed.isAssignableFrom(column.javaClass())) {
            return Optional.of(UnaryOperator.identity());
        }
        if (boxed.isEnum() && column.isText()) {
            return Optional.of(name -> constantOf(boxed, (String) name));
        }
        return CONVERSIONS.stream()
                .filter(conversion ->
                        conversion.field() == boxed && conversion.columns().contains(column))
                .map(Conversion::convert)
                .findFirst();
    }

    private static <T> Conversion ofNumber(Class<T> field, Set<ColumnType> columns, Function<Number, T> convert) {
        return new Conversion(field, columns, value -> convert.apply((Number) value));
    }

    private static <T> Conversion ofTime(Class<T> field, Function<Instant, T> convert) {
        return new Conversion(field, Set.of(ColumnType.TIMESTAMP), value -> convert.apply((Instant) value));
    }

    @SuppressWarnings({"unchecked", "rawtypes"})
    private static Object constantOf(Class<?> type, String name) {
        Object constant = Enums.getIfPresent((Class) type, name).orNull();
        if (constant == null) {
            throw new IllegalArgumentException("it is none of " + Arrays.toString(type.getEnumConstants()));
        }
        return constant;
    }

    private static char onlyCharacterOf(String text) {
        if (text.length() != 1) {
            throw new IllegalArgumentException("it is not one character");
        }
        return text.charAt(0);
    }

    @SuppressWarnings("JavaUtilDate")
    private static Date toExactDate(Instant time) {
        if (!time.truncatedTo(ChronoUnit.MILLIS).equals(time)) {
            throw new IllegalArgumentException("it is finer than a millisecond");
        }
        return Date.from(time);
    }
}
