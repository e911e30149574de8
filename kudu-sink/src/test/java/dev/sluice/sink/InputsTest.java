package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(LocalFlink.EVERY_FLINK)
class InputsTest extends SinkTestBase {
    @Test
    void everyTypeLandsExactlyInKeysCellsAndDefaults() throws Exception {
        TableSchema schema = schema(
                "day:date:key,v:varchar(2):key,b:bool,i8:int8,i16:int16,i32:int32,i64:int64,f:float,d:double,"
                        + "m4:decimal(9,2),m8:decimal(18,3),m16:decimal(38,10),s:string,at:timestamp,due:date,bin:binary");
        // Java's older calendar has no such day, and the client's own setter would cut these two characters in half.
        Object[] values = {
            LocalDate.of(1582, 10, 10),
            "😀😀",
            true,
            Byte.MIN_VALUE,
            Short.MAX_VALUE,
            -1,
            Long.MIN_VALUE,
            Float.MIN_VALUE,
            Double.NaN,
            new BigDecimal("-9999999.99"),
            new BigDecimal("0.001"),
            new BigDecimal("-9999999999999999999999999999.9999999999"),
            "螺丝\0",
            Instant.parse("1969-12-31T23:59:59.999999Z"),
            LocalDate.of(9999, 12, 31),
            new byte[] {0, -1}
        };
        NewTable table = NewTable.of(schema)
                .hashPartitions(3, "v")
                .rangePartition("day", null, LocalDate.of(2000, 1, 1))
                .rangePartition("day", LocalDate.of(2000, 1, 1), null);
        IntStream.range(2, values.length)
                .forEach(i -> table.defaultValue(schema.column(i).name(), values[i]));
        Object[] defaulted = values.clone();
        defaulted[0] = LocalDate.of(2024, 2, 29);
        Object[] nulls = Arrays.copyOf(new Object[] {LocalDate.of(1, 1, 1), ""}, values.length);

        write(
                KuduSink.forChanges(cluster).createIfAbsent(table),
                upsert(schema, values),
                upsert(schema, nulls),
                Change.insert(new RowBuilder(schema)
                        .set(0, defaulted[0])
                        .set(1, defaulted[1])
                        .build()));
        assertThat(kudu.rows(schema.table())).map(List::toArray).containsExactlyInAnyOrder(values, defaulted, nulls);
    }

    public record Visit(long userId, String page, Integer seconds) {}

    public static class Keyed {
        public long userId;
    }

    public static class Profile extends Keyed {
        public String note;
        public transient String ignored = "";
    }

    @Test
    void recordsAndPojosAreMappedByNameAndLeaveOtherCellsAlone() throws Exception {
        TableSchema table = table("user_id:int64:key,seconds:int8,note:string,page:string");
        Profile profile = new Profile();
        profile.userId = 1;
        profile.note = "note";
        write(List.of(profile), Types.POJO(Profile.class), KuduSink.forType(cluster, table.table(), Profile.class));
        write(
                List.of(new Visit(1, "home", 5), new Visit(2, "cart", 6), new Visit(3, "slow", 999)),
                Types.POJO(Visit.class),
                KuduSink.forType(cluster, table.table(), Visit.class).deadLetters(letters));
        write(
                List.of(new Visit(1, null, 7), new Visit(9, "absent", 1)),
                Types.POJO(Visit.class),
                KuduSink.forType(cluster, table.table(), Visit.class)
                        .operation(Operation.UPDATE)
                        .nullsAreMissing());

        assertThat(rows(table))
                .containsExactlyInAnyOrder(row(1L, (byte) 7, "note", "home"), row(2L, (byte) 6, null, "cart"));
        assertThat(letters.read()).singleElement().satisfies(letter -> {
            assertThat(letter.reason())
                    .contains(table.table(), "key (user_id='3')", "column 'seconds'", "'999' is out of range");
            assertThat(letter.inputText()).isEqualTo("{\"user_id\":\"3\",\"page\":\"slow\",\"seconds\":\"999\"}");
        });
    }

    @Test
    void rowsFollowTheirKindAndAKeyChangeRemovesTheOldRow() throws Exception {
        TableSchema table = table("id:int32:key,name:string,other:string");
        write(
                List.of(Row.of(1, "a", "kept"), Row.of(2, "b", "x"), Row.of(3, "c", "x")),
                Types.ROW(Types.INT, Types.STRING, Types.STRING),
                KuduSink.forRows(cluster, table.table()));
        write(
                List.of(
                        Row.ofKind(RowKind.UPDATE_BEFORE, "a", 1),
                        Row.ofKind(RowKind.UPDATE_AFTER, "A", 1),
                        Row.ofKind(RowKind.UPDATE_BEFORE, "b", 2),
                        Row.ofKind(RowKind.UPDATE_AFTER, "b", 20),
                        Row.ofKind(RowKind.DELETE, "c", 3)),
                Types.ROW_NAMED(new String[] {"name", "id"}, Types.STRING, Types.INT),
                KuduSink.forRows(cluster, table.table()));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "A", "kept"), row(20, "b", null));
    }

    @Test
    void aLoneRetractionIsAppliedOnAQuietStream() throws Exception {
        TableSchema table = table("id:int32:key");
        Row named = Row.withNames();
        named.setField("id", 1);
        TestInput<Row> input = new TestInput<Row>().add(named);
        JobClient job = job(
                        input,
                        Types.ROW_NAMED(new String[] {"id"}, Types.INT),
                        KuduSink.forRows(cluster, table.table()))
                .executeAsync();
        LocalFlink.awaitWhileRunning(job, "the row appears", () -> rows(table).size() == 1);
        input.add(Row.ofKind(RowKind.UPDATE_BEFORE, 1));
        LocalFlink.awaitWhileRunning(job, "the row is gone", () -> rows(table).isEmpty());
        LocalFlink.cancel(job);
    }

    @Test
    void aMapperEmitsAnyNumberOfChangesForAnyTables() throws Exception {
        TableSchema words = table("word:string:key");
        TableSchema lines = table("line:string:key");
        write(
                List.of("a b", "", "c"),
                Types.STRING,
                KuduSink.<String>forMapper(cluster, words.table(), (line, row, out) -> {
                    for (String word : Splitter.on(' ').omitEmptyStrings().split(line)) {
                        out.collect(Change.upsert(row.set("word", word).build()));
                        out.collect(upsert(lines, line));
                    }
                }));
        assertThat(rows(words)).containsExactlyInAnyOrder(row("a"), row("b"), row("c"));
        assertThat(rows(lines)).containsExactlyInAnyOrder(row("a b"), row("c"));
    }

    static final class SoftDeletingWriter extends KuduWriter {
        static final Queue<String> CALLS = new ConcurrentLinkedQueue<>();

        SoftDeletingWriter(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected Change prepare(Change change) {
            if (change.row().getLong("id") < 0) {
                throw new BadInputException("negative");
            }
            return change.operation() == Operation.DELETE
                    ? Change.update(change.row().toBuilder().set("gone", true).build())
                    : change.row().getLong("id") == 0 ? null : change;
        }

        @Override
        protected void onFlushed(Flush flush) {
            CALLS.add(flush.changes() + " changes in " + flush.rows() + " row");
        }

        @Override
        protected void onRefused(DeadLetter letter) {
            CALLS.add("refused");
        }

        @Override
        protected void onClose() {
            CALLS.add("closed");
        }
    }

    @Test
    void aSubclassExtendsTheWriter() throws Exception {
        TableSchema table = table("id:int32:key,gone:bool");
        write(
                KuduSink.forChanges(cluster)
                        .writer(SoftDeletingWriter::new)
                        .flushInterval(Duration.ofHours(1))
                        .deadLetters(letters),
                upsert(table, 1, false),
                upsert(table, 0, false),
                upsert(table, -1, false),
                Change.delete(PackedRow.of(table, 1, null)));
        assertThat(rows(table)).containsExactly(row(1, true));
        assertThat(SoftDeletingWriter.CALLS)
                .containsExactlyInAnyOrder("2 changes in 1 row", "refused", "closed", "closed");
    }

    @Test
    void aRefusedUpdateLeavesTheRowAsItWas() throws Exception {
        TableSchema table = table("id:int32:key,n:int8");
        write(
                List.of(
                        Row.of(1, 5),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 1, 5),
                        Row.ofKind(RowKind.UPDATE_AFTER, 1, 999)),
                Types.ROW(Types.INT, Types.INT),
                KuduSink.forRows(cluster, table.table()).deadLetters(letters));
        assertThat(rows(table)).containsExactly(row(1, (byte) 5));
        assertThat(letters.read()).hasSize(1);
    }
}
