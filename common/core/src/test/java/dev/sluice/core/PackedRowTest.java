package dev.sluice.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PackedRowTest {
    static final TableSchema ALL = TableSchema.parse(
            "all",
            "id:int64:key,s:string,b:bool,i8:int8,v:varchar(3),i16:int16,i32:int32,f:float,"
                    + "d:double,m:decimal(9,2),big:decimal(38,5),bin:binary,day:date,at:timestamp");
    private static final Object MISSING = new Object();

    static Object randomValue(Column column, Random random) {
        return switch (column.type()) {
            case BOOL -> random.nextBoolean();
            case INT8 -> (byte) random.nextInt();
            case INT16 -> (short) random.nextInt();
            case INT32 -> random.nextInt();
            case INT64 -> random.nextLong();
            case FLOAT -> random.nextFloat();
            case DOUBLE -> random.nextGaussian();
            case DECIMAL ->
                new BigDecimal(
                        new BigInteger(column.size() * 3, random).multiply(BigInteger.valueOf(random.nextInt(3) - 1L)),
                        column.scale());
            case STRING -> "é?".repeat(random.nextInt(40));
            case VARCHAR -> "😀".repeat(random.nextInt(4));
            case BINARY -> BigInteger.valueOf(random.nextLong()).toByteArray();
            case DATE -> LocalDate.ofEpochDay(random.nextInt(-700_000, 2_000_000));
            case TIMESTAMP -> Instant.EPOCH.plus(random.nextLong() >> 8, ChronoUnit.MICROS);
        };
    }

    @Test
    void cellsSetInAnyOrderAndOverwrittenReadBackAsAnArrayWould() {
        Random random = new Random(1);
        RowBuilder builder = new RowBuilder(ALL);
        for (int round = 0; round < 2000; round++) {
            Object[] model = new Object[ALL.size()];
            Arrays.fill(model, MISSING);
            for (int step = random.nextInt(60); step > 0; step--) {
                int i = random.nextInt(ALL.size());
                int kind = random.nextInt(8);
                model[i] = kind == 0 ? MISSING : kind == 1 ? null : randomValue(ALL.column(i), random);
                if (kind == 0) {
                    builder.setMissing(i);
                } else {
                    builder.set(i, model[i]);
                }
            }
            PackedRow row = builder.build();
            for (int i = 0; i < model.length; i++) {
                assertThat(row.isMissing(i)).isEqualTo(model[i] == MISSING);
                assertThat(row.isNull(i)).isEqualTo(model[i] == null);
                assertThat(row.get(i)).isEqualTo(model[i] == MISSING ? null : model[i]);
            }
            assertThat(row.isComplete()).isEqualTo(!Arrays.asList(model).contains(MISSING));
            assertThat(row.toBuilder().build()).isEqualTo(row);
        }
    }

    static Stream<Arguments> inexactValues() {
        return Stream.of(
                Arguments.of("i8", 128, "out of range"),
                Arguments.of("i32", 1.5, "not a whole number"),
                Arguments.of("id", "7", "has class String"),
                Arguments.of("f", 0.1234567890123, "rounded"),
                Arguments.of("d", Long.MAX_VALUE - 1, "rounded"),
                Arguments.of("m", new BigDecimal("0.001"), "lose digits"),
                Arguments.of("m", new BigDecimal("1e999999999"), "too many digits"),
                Arguments.of("m", Double.NaN, "not finite"),
                Arguments.of("v", "abcd", "4 characters"),
                Arguments.of("s", "\ud83d", "surrogate"),
                Arguments.of("day", LocalDate.of(10_000, 1, 1), "years 1 to 9999"),
                Arguments.of("at", Instant.ofEpochSecond(0, 1), "microsecond"),
                Arguments.of("at", 5L, "give it as Instant"));
    }

    @ParameterizedTest(name = "{0}: {2}")
    @MethodSource("inexactValues")
    void refusesWhatItCannotHoldExactly(String column, Object value, String cause) {
        assertThatThrownBy(() -> new RowBuilder(ALL).set(column, value))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("'" + column + "'", cause);
    }

    @Test
    void convertsWhatIsExact() {
        PackedRow row = new RowBuilder(ALL)
                .set("id", 7)
                .set("f", 0.1)
                .set("m", 2.5)
                .set("s", DayOfWeek.MONDAY)
                .set("at", LocalDateTime.of(2024, 3, 1, 10, 15))
                .set("b", null)
                .build();
        assertThat(row)
                .hasToString(
                        "{\"id\":7,\"s\":\"MONDAY\",\"b\":null,\"f\":0.1,\"m\":\"2.50\",\"at\":\"2024-03-01T10:15:00Z\"}");
    }

    @Test
    void aKeyHashesAlikeWhateverItsLayout() {
        PackedRow one =
                PackedRow.of(TableSchema.parse("t", "a:int64:key,b:string:key,c:decimal(9,2):key"), -7, "x", 1.5);
        PackedRow other = PackedRow.of(
                TableSchema.parse("t", "z:bool,c:decimal(30,4):key,b:varchar(4):key,a:int16:key"), true, 1.5, "x", -7);
        assertThat(RowHashes.ofKey(one))
                .isEqualTo(RowHashes.ofKey(other))
                .isNotEqualTo(RowHashes.ofKey(one.toBuilder().set("b", "y").build()));
    }

    @Test
    void aKeyChangeDeletesTheOldRow() {
        TableSchema schema = TableSchema.parse("t", "id:int32:key,v:string");
        PackedRow before = PackedRow.of(schema, 1, "a");
        PackedRow moved = PackedRow.of(schema, 2, "a");
        PackedRow edited = PackedRow.of(schema, 1, "b");
        assertThat(Change.between(before, moved)).containsExactly(Change.delete(before), Change.upsert(moved));
        assertThat(Change.between(before, edited)).containsExactly(Change.upsert(edited));
    }
}
