package dev.sluice.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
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
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class RowAccessTest {
    enum Level {
        GOLD,
        SILVER
    }

    record Everything(
            long id,
            Level level,
            UUID token,
            char grade,
            LocalDateTime local,
            OffsetDateTime offset,
            ZonedDateTime zoned,
            Timestamp stamp,
            java.sql.Date day,
            ByteBuffer bytes,
            BigDecimal count,
            Double ratio) {}

    record Member(int id, Level level) {}

    private static final TableSchema EVERYTHING = TableSchema.parse(
            "t",
            "id:int32:key,level:string,token:string,grade:varchar(1),local:timestamp,offset:timestamp,zoned:timestamp,stamp:timestamp,day:date,bytes:binary,count:int64,ratio:float");
    private static final TableSchema MEMBERS = TableSchema.parse("members", "id:int32:key,level:string");

    @Test
    void whatARowIsBuiltFromItGivesBack() throws ReflectiveOperationException {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            Instant time = Instant.EPOCH.plus(random.nextLong(-1L << 52, 1L << 52), ChronoUnit.MICROS);
            Everything written = new Everything(
                    random.nextInt(),
                    Level.values()[random.nextInt(2)],
                    new UUID(random.nextLong(), random.nextLong()),
                    (char) random.nextInt(0xD000),
                    LocalDateTime.ofInstant(time, ZoneOffset.UTC),
                    time.atOffset(ZoneOffset.UTC),
                    time.atZone(ZoneOffset.UTC),
                    Timestamp.from(time),
                    java.sql.Date.valueOf(LocalDate.ofEpochDay(random.nextInt(50_000))),
                    ByteBuffer.wrap(new byte[] {(byte) random.nextInt()}),
                    BigDecimal.valueOf(random.nextLong()),
                    random.nextBoolean() ? null : (double) random.nextFloat());
            RowBuilder row = new RowBuilder(EVERYTHING);
            for (RecordComponent field : Everything.class.getRecordComponents()) {
                row.set(field.getName(), field.getAccessor().invoke(written));
            }

            assertThat(Change.upsert(row.build()).as(Everything.class)).isEqualTo(written);
        }
    }

    @Test
    void aCellThatItsFieldCannotHoldIsBadInputAndAWrongFieldIsNot() {
        assertThatThrownBy(() -> PackedRow.of(MEMBERS, 1, "BRONZE").as(Member.class))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll("'BRONZE'", "(id='1')", "[GOLD, SILVER]");
        assertThatThrownBy(() -> PackedRow.of(TableSchema.parse("t", "id:int64:key,level:string"), 1, "GOLD")
                        .as(Member.class))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("declare it as Long");
    }

    @Test
    void typedGettersGiveTheirTypeAndRefuseAnother() {
        TableSchema schema =
                TableSchema.parse("t", "i:int16,l:int64,f:float,d:decimal(30,2),day:date,at:timestamp,none:date");
        PackedRow row = PackedRow.of(
                schema, -7, 1, 0.5f, new BigDecimal("1.25"), LocalDate.EPOCH, Instant.ofEpochMilli(-1), null);

        assertThat(Arrays.asList(
                        row.getInt("i"),
                        row.getFloat("f"),
                        row.getDecimal("d"),
                        row.getDate("day"),
                        row.getInstant("at"),
                        row.getDate("none")))
                .isEqualTo(Arrays.asList(
                        -7, 0.5f, new BigDecimal("1.25"), LocalDate.EPOCH, Instant.ofEpochMilli(-1), null));
        assertThatThrownBy(() -> row.getInt("l")).hasMessageContaining("l:int64 cannot be read as an int");
        assertThatThrownBy(() -> row.getInstant("day")).hasMessageContaining("the getter of a LocalDate");
    }

    @Test
    void aWidenedChangeKeepsItsOriginAndSharesItsSchema() {
        Column seen = Column.of("seen", ColumnType.BOOL);
        Change change = new Change(Operation.DELETE, PackedRow.of(MEMBERS, 1, "GOLD"), Origin.kafka("t", 1, 2));
        Change marked = change.withOperation(Operation.UPDATE)
                .withRow(change.row().onlyKey().with(seen, true));

        assertThat(marked.origin()).isEqualTo(change.origin());
        assertThat(marked.toJson())
                .isEqualTo("{\"op\":\"update\",\"table\":\"members\",\"row\":{\"id\":1,\"seen\":true}}");
        assertThat(marked.row().with(seen, false).schema())
                .isSameAs(change.row().with(seen, true).schema());
    }
}
