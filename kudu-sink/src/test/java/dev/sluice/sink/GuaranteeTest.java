package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GuaranteeTest extends SinkTestBase {
    private Set<Long> deadOffsets() throws IOException {
        return letters.read().stream().map(letter -> letter.origin().offset()).collect(Collectors.toSet());
    }

    @ParameterizedTest(name = "seed {0}, batches of {1}, immutable column {2}, bad rows {3}")
    @CsvSource({
        "1,50000,false,true",
        "2,7,false,true",
        "3,60,true,true",
        "4,50000,true,false",
        "5,90,false,false",
        "6,50000,false,false"
    })
    void randomHistoriesWithReplaysEndLikeTheModel(long seed, int batchRows, boolean immutable, boolean badRows)
            throws Exception {
        History history = new History(cluster, seed, immutable).extend(2000, 200, badRows ? 70_000 : 0);
        KuduSinkBuilder<Change> sink = KuduSink.forChanges(cluster)
                .maxBatchRows(batchRows)
                .anyOrder(); // The replays come within one attempt, with their old offsets.
        write(history.withReplays(), SluiceTypes.changes(history.table), badRows ? sink.deadLetters(letters) : sink);
        assertThat(rows(history.table)).isEqualTo(history.expectedRows());
        assertThat(deadOffsets()).isEqualTo(history.bad);
    }

    @Test
    void whenOnlyTheServerRefusesAFoldedRowItsValidChangesStillLand() throws Exception {
        TableSchema table = table("id:int32:key,a:string,b:string");
        Change guilty = new Change(
                Operation.UPDATE,
                new RowBuilder(table).set("id", 1).set("b", "x".repeat(70_000)).build(),
                Origin.kafka("t", 0, 5));
        Change later = Change.update(
                new RowBuilder(table).set("id", 1).set("a", "later").build());
        write(
                KuduSink.forChanges(cluster)
                        .maxCellBytes(1 << 20)
                        .flushInterval(Duration.ofHours(1))
                        .deadLetters(letters),
                upsert(table, 1, "first", "kept"),
                guilty,
                later);
        assertThat(rows(table)).containsExactly(row(1, "later", "kept"));
        assertThat(letters.read()).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).contains(table.table(), "key (id='1')", "column 'b'");
            assertThat(letter.inputText()).isEqualTo(guilty.toString());
        });
        assertThat(metrics.sum("foldedChanges")).isEqualTo(2);
        assertThat(metrics.sum("numRecordsSend")).isEqualTo(2);
        assertThat(metrics.sum("numRecordsSendErrors")).isEqualTo(1);
        assertThat(metrics.sum("deadLetters")).isEqualTo(1);
    }

    @ParameterizedTest(name = "unaligned {0}")
    @ValueSource(booleans = {false, true})
    @Tag(LocalFlink.EVERY_FLINK)
    void aFailedJobRestoresAndLosesNeitherRowsNorDeadLetters(boolean unaligned) throws Exception {
        History history = new History(cluster, 7, false).extend(6000, 2000, 70_000);
        StreamExecutionEnvironment env = LocalFlink.environment(
                3,
                LocalFlink.restartOnce(),
                "execution.checkpointing.interval=100 ms",
                "execution.checkpointing.unaligned.enabled=" + unaligned);
        FailOnce<Change> failure = new FailOnce<>();
        failure.after(new TestInput<Change>().add(history.changes).end().in(env, SluiceTypes.changes(history.table)))
                .sinkTo(KuduSink.forChanges(cluster)
                        .flushInterval(Duration.ofHours(1))
                        .deadLetters(letters)
                        .build());
        env.execute();
        assertThat(failure.failedAndRestored()).isTrue();
        assertThat(rows(history.table)).isEqualTo(history.expectedRows());
        assertThat(deadOffsets()).isEqualTo(history.bad);
    }

    /** Falls behind, so that an unaligned checkpoint holds changes in flight. */
    static final class SlowWriter extends KuduWriter {
        static final AtomicInteger SEEN = new AtomicInteger();

        SlowWriter(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected Change prepare(Change change) {
            SEEN.incrementAndGet();
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(2));
            return change;
        }
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void rescalesFromAnUnalignedCheckpointWithChangesInFlight() throws Exception {
        History history = new History(cluster, 8, false).extend(20_000, 3000, 0);
        TestInput<Change> input = new TestInput<Change>().add(history.changes);
        String[] settings = {
            "execution.checkpointing.interval=300 ms",
            "execution.checkpointing.unaligned.enabled=true",
            "execution.checkpointing.dir=" + folder.toUri(),
            "execution.checkpointing.externalized-checkpoint-retention=RETAIN_ON_CANCELLATION"
        };
        SlowWriter.SEEN.set(0);
        JobClient first = job(
                        input,
                        SluiceTypes.changes(history.table),
                        KuduSink.forChanges(cluster).writer(SlowWriter::new),
                        settings)
                .executeAsync();
        LocalFlink.awaitWhileRunning(first, "some checkpoints have passed", () -> SlowWriter.SEEN.get() > 1500);
        LocalFlink.cancel(first);
        assertThat(SlowWriter.SEEN.get()).isLessThan(history.changes.size() / 2);

        StreamExecutionEnvironment second =
                LocalFlink.environment(5, ObjectArrays.concat(settings, LocalFlink.restoreFromLatestIn(folder)));
        input.end()
                .in(second, SluiceTypes.changes(history.table))
                .sinkTo(KuduSink.forChanges(cluster).build())
                .uid("sink");
        second.execute();
        assertThat(rows(history.table)).isEqualTo(history.expectedRows());
    }

    @Test
    void aQuietStreamsRowAppearsWithoutACheckpoint() throws Exception {
        TableSchema table = table("id:int32:key");
        JobClient job = job(
                        new TestInput<Change>().add(upsert(table, 1)),
                        SluiceTypes.changes(table),
                        KuduSink.forChanges(cluster))
                .executeAsync();
        LocalFlink.awaitWhileRunning(job, "the row appears", () -> !rows(table).isEmpty());
        LocalFlink.cancel(job);
    }

    @Test
    void hotKeysInBatchesThatAreAlwaysNearlyFullEqualTheModel() throws Exception {
        History history = new History(cluster, 11, false).extend(3000, 40, 0);

        write(KuduSink.forChanges(cluster).maxBatchBytes(12_000), history.changes.toArray(Change[]::new));

        assertThat(rows(history.table)).isEqualTo(history.expectedRows());
    }

    @Test
    void batchesAreCutByRowsAndByBytes() throws Exception {
        TableSchema table = table("id:int32:key,text:string");
        Change[] changes = IntStream.range(0, 100)
                .mapToObj(i -> upsert(table, i, "x".repeat(10_000)))
                .toArray(Change[]::new);
        write(KuduSink.forChanges(cluster).flushInterval(Duration.ofHours(1)).maxBatchRows(10), changes);
        long byRows = metrics.sum("batches");
        write(KuduSink.forChanges(cluster).flushInterval(Duration.ofHours(1)).maxBatchBytes(50_000), changes);
        assertThat(byRows).isBetween(10L, 11L);
        assertThat(metrics.sum("batches") - byRows).isBetween(20L, 21L);
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void olderVersionsAreDroppedEvenAfterADeleteAndARescale() throws Exception {
        TableSchema table = table("id:int32:key,version:int64,text:string");
        TestInput<Change> input = new TestInput<Change>()
                .add(
                        upsert(table, 1, 5, "new"),
                        upsert(table, 1, 4, "old"),
                        Change.delete(PackedRow.of(table, 2, 9, null)));
        KuduSinkBuilder<Change> sink =
                KuduSink.forChanges(cluster).versionColumn("version").deadLetters(letters);
        JobClient first = job(input, SluiceTypes.changes(table), sink).executeAsync();
        LocalFlink.awaitWhileRunning(
                first, "the row appears", () -> !rows(table).isEmpty());
        first.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();

        input.add(
                upsert(table, 1, 3, "older"),
                upsert(table, 2, 8, "deleted later"),
                upsert(table, 3, null, "no version"),
                upsert(table, 4, 1, "a"),
                upsert(table, 4, 1, "same version"));
        job(
                        input.end(),
                        SluiceTypes.changes(table),
                        sink,
                        "parallelism.default=3",
                        LocalFlink.restoreFromLatestIn(folder))
                .execute();
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, 5L, "new"), row(4, 1L, "same version"));
        assertThat(metrics.sum("staleChanges")).isEqualTo(3);
        assertThat(letters.read()).singleElement().asString().contains("needs its version");
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void addsNoRoundRobinHopWhateverTheParallelisms() {
        TableSchema table = table("id:int32:key");
        StreamExecutionEnvironment env = LocalFlink.environment(4);
        DataStream<Row> narrow = env.fromSequence(0, 9)
                .setParallelism(2)
                .map(i -> Row.of(i), Types.ROW(Types.LONG))
                .setParallelism(2);
        DataStream<Row> wide = env.fromSequence(0, 9)
                .setParallelism(3)
                .map(i -> Row.of(i), Types.ROW(Types.LONG))
                .setParallelism(3);
        narrow.union(wide)
                .sinkTo(KuduSink.forRows(cluster, table.table()).build())
                .setParallelism(5);
        assertThat(env.getExecutionPlan()).contains("HASH").doesNotContain("REBALANCE", "RESCALE");
    }
}
