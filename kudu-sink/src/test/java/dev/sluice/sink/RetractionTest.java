package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An update that comes as two rows must not reset the columns that those rows lack. */
class RetractionTest extends SinkTestBase {
    private static final TypeInformation<Row> PARTIAL =
            Types.ROW_NAMED(new String[] {"id", "name"}, Types.INT, Types.STRING);

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void anUnalignedCheckpointNeverPartsAnUpdateFromItsRetraction() throws Exception {
        TableSchema table = table("id:int32:key,name:string,other:string");
        List<Integer> ids = IntStream.range(0, 1000).boxed().toList();
        write(
                KuduSink.forChanges(cluster),
                ids.stream().map(id -> upsert(table, id, "old", "kept")).toArray(Change[]::new));

        StreamExecutionEnvironment env = LocalFlink.environment(
                2, "execution.checkpointing.interval=10 ms", "execution.checkpointing.unaligned.enabled=true");
        new TestInput<Integer>()
                .add(ids)
                .end()
                .in(env, Types.INT)
                .flatMap(
                        (id, out) -> {
                            out.collect(Row.ofKind(RowKind.UPDATE_BEFORE, id, "old"));
                            out.collect(Row.ofKind(RowKind.UPDATE_AFTER, id, "new"));
                            Thread.sleep(1);
                        },
                        PARTIAL)
                .setParallelism(1)
                .keyBy(row -> row.<Integer>getFieldAs(0), Types.INT)
                .map(
                        row -> {
                            // Barriers then mostly arrive in the middle of a pair.
                            Thread.sleep(row.getKind() == RowKind.UPDATE_BEFORE ? 4 : 0);
                            return row;
                        },
                        PARTIAL)
                .sinkTo(KuduSink.forRows(cluster, table.table()).build());
        env.execute();
        assertThat(rows(table))
                .containsExactlyInAnyOrderElementsOf(
                        ids.stream().map(id -> row(id, "new", "kept")).toList());
    }

    @Test
    void aRetractionWaitsForALateUpdateAndALoneOneDeletesAtTheCheckpoint() throws Exception {
        TableSchema table = table("id:int32:key,name:string,other:string");
        write(KuduSink.forChanges(cluster), upsert(table, 1, "old", "kept"), upsert(table, 2, "old", "gone"));
        TestInput<Row> input = new TestInput<Row>()
                .add(Row.ofKind(RowKind.UPDATE_BEFORE, 1, "old"), Row.ofKind(RowKind.UPDATE_BEFORE, 2, "old"));
        JobClient job = job(
                        input,
                        PARTIAL,
                        KuduSink.forRows(cluster, table.table()),
                        "execution.checkpointing.interval=1 h",
                        "execution.checkpointing.min-pause=1 h")
                .executeAsync();

        // As under backpressure, pauses and other keys come between the two rows of the update.
        for (int id : List.of(3, 4)) {
            input.add(Row.of(id, "other"));
            LocalFlink.awaitWhileRunning(
                    job, "another row appears", () -> rows(table).contains(row(id, "other", null)));
        }
        input.add(Row.ofKind(RowKind.UPDATE_AFTER, 1, "new"));
        LocalFlink.awaitWhileRunning(
                job, "the update lands", () -> rows(table).stream().anyMatch(row -> row.contains("new")));
        job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();

        assertThat(rows(table))
                .containsExactlyInAnyOrder(row(1, "new", "kept"), row(3, "other", null), row(4, "other", null));
    }

    @Test
    void aDeleteAndThenAnInsertIsAnUpdate() throws Exception {
        TableSchema table = tableWithRows(3);

        write(
                List.of(
                        Row.ofKind(RowKind.DELETE, 0, "old"),
                        Row.ofKind(RowKind.UPDATE_BEFORE, 1, "old"),
                        Row.ofKind(RowKind.DELETE, 2, "old"),
                        Row.of(0, "new"),
                        Row.of(1, "new")),
                PARTIAL,
                KuduSink.forRows(cluster, table.table()));

        assertThat(rows(table)).containsExactlyInAnyOrder(row(0, "new", "kept"), row(1, "new", "kept"));
    }

    @Test
    void aSinkThatOnlyUpdatesDoesNotLoseARowToADeleteAndAnInsert() throws Exception {
        TableSchema table = tableWithRows(1);

        write(
                List.of(Row.ofKind(RowKind.DELETE, 0, "old"), Row.of(0, "new")),
                PARTIAL,
                KuduSink.forRows(cluster, table.table()).operation(Operation.UPDATE));

        assertThat(rows(table)).containsExactly(row(0, "new", "kept"));
    }

    @Test
    void anyNumberOfRetractionsWaitForTheirUpdates() throws Exception {
        int count = 12_000;
        TableSchema table = tableWithRows(count);

        write(
                Stream.of(RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER)
                        .flatMap(kind -> IntStream.range(0, count).mapToObj(id -> Row.ofKind(kind, id, "new")))
                        .toList(),
                PARTIAL,
                KuduSink.forRows(cluster, table.table()));

        assertThat(rows(table).stream()
                        .filter(row -> row.containsAll(List.of("new", "kept")))
                        .count())
                .isEqualTo(count);
    }

    @Test
    void anOlderRowDoesNotCallOffADelete() throws Exception {
        TableSchema table = table("id:int32:key,version:int32,other:string");
        kudu.upsert(table.table(), Stream.of(row(1, 4, "gone"), row(2, 4, "kept")));

        write(
                List.of(Row.ofKind(RowKind.DELETE, 1, 5), Row.ofKind(RowKind.DELETE, 2, 5), Row.of(1, 3), Row.of(2, 5)),
                Types.ROW_NAMED(new String[] {"id", "version"}, Types.INT, Types.INT),
                KuduSink.forRows(cluster, table.table()).versionColumn("version"));

        assertThat(rows(table)).containsExactly(row(2, 5, "kept"));
    }

    @Test
    void aDeleteNeedsOnlyAGoodKey() throws Exception {
        TableSchema table = table("id:int32:key,name:varchar(3)");

        write(
                List.of(Row.of(1, "old"), Row.ofKind(RowKind.DELETE, 1, "too long")),
                PARTIAL,
                KuduSink.forRows(cluster, table.table()));

        assertThat(rows(table)).isEmpty();
    }

    @Test
    @Tag("slow")
    void withoutCheckpointsADeleteIsAppliedButALoneRetractionFailsTheJob() throws Exception {
        TableSchema table = tableWithRows(2);
        TestInput<Row> input = new TestInput<Row>().add(Row.ofKind(RowKind.DELETE, 0, "old"));
        JobClient job =
                job(input, PARTIAL, KuduSink.forRows(cluster, table.table())).executeAsync();
        LocalFlink.awaitWhileRunning(job, "the row is gone", () -> rows(table).size() == 1);
        CompletableFuture<?> result = job.getJobExecutionResult();

        input.add(Row.ofKind(RowKind.UPDATE_BEFORE, 1, "old"));
        Await.until(
                "the job ends or deletes", () -> result.isDone() || rows(table).isEmpty());

        assertThat(rows(table)).containsExactly(row(1, "old", "kept"));
        assertThatThrownBy(result::get).hasStackTraceContaining("execution.checkpointing.interval");
    }

    private TableSchema tableWithRows(int count) throws Exception {
        TableSchema table = table("id:int32:key,name:string,other:string");
        kudu.upsert(table.table(), IntStream.range(0, count).mapToObj(id -> row(id, "old", "kept")));
        return table;
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void aCheckpointInAtLeastOnceModeDoesNotReleaseARetractionThatWasShuffled() throws Exception {
        TableSchema table = tableWithRows(1);
        StreamExecutionEnvironment env = LocalFlink.environment(
                2, "execution.checkpointing.interval=50 ms", "execution.checkpointing.mode=AT_LEAST_ONCE");
        new TestInput<Row>()
                .add(Row.ofKind(RowKind.UPDATE_BEFORE, 0, "old"))
                .in(env, PARTIAL)
                .keyBy(row -> row.<Integer>getFieldAs(0), Types.INT)
                .sinkTo(KuduSink.forRows(cluster, table.table()).build());

        CompletableFuture<?> result = env.executeAsync().getJobExecutionResult();
        Await.until(
                "the job ends or deletes", () -> result.isDone() || rows(table).isEmpty());

        assertThat(rows(table)).containsExactly(row(0, "old", "kept"));
        assertThatThrownBy(result::get).hasStackTraceContaining("execution.checkpointing.mode");
    }
}
