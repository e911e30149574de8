package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import java.time.Duration;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.kudu.Schema;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.PartialRow;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The table's identity, rules and ranges change under a running job. */
class ChangingTableTest extends SinkTestBase {
    private static final String COLUMNS = "id:int32:key,v:int32";

    private final TestInput<Change> input = new TestInput<>();
    private JobClient job;

    private void start(TableSchema table, String... settings) throws Exception {
        job = job(
                        input,
                        SluiceTypes.changes(table),
                        KuduSink.forChanges(cluster),
                        ObjectArrays.concat("parallelism.default=1", settings))
                .executeAsync();
    }

    @AfterEach
    void stopJob() {
        if (job != null) {
            LocalFlink.cancel(job);
        }
    }

    private void send(Change... changes) {
        long sent = metrics.sum("numRecordsSend") + changes.length;
        input.add(changes);
        LocalFlink.awaitWhileRunning(job, "the changes are sent", () -> metrics.sum("numRecordsSend") >= sent);
    }

    private void alter(TableSchema table, AlterTableOptions change) throws KuduException {
        kudu.client().alterTable(table.table(), change);
    }

    private void swap(TableSchema live) throws KuduException {
        TableSchema next = table(COLUMNS);
        alter(live, new AlterTableOptions().renameTable(Names.unique("archive")));
        alter(next, new AlterTableOptions().renameTable(live.table()));
    }

    @Test
    void aSwappedTableFailsTheJobBeforeItCanReportSuccess() throws Exception {
        TableSchema live = table(COLUMNS);
        start(live);
        send(upsert(live, 1, 1));
        swap(live);
        input.add(upsert(live, 2, 2)).end();
        assertThatThrownBy(job.getJobExecutionResult()::get)
                .hasStackTraceContaining("Table '" + live.table() + "' was replaced");
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void afterASwapTheRestartWritesTheChangesToTheTableThatHasTheName() throws Exception {
        TableSchema live = table(COLUMNS);
        start(live, LocalFlink.restartOnce(), "execution.checkpointing.interval=200 ms");
        send(upsert(live, 1, 1));
        swap(live);
        input.add(upsert(live, 2, 2)).end();
        job.getJobExecutionResult().get();
        assertThat(rows(live)).contains(row(2, 2));
    }

    @Test
    @Tag("slow")
    void aSoftDeletedTableFailsTheJob() throws Exception {
        TableSchema table = table(COLUMNS);
        start(table);
        send(upsert(table, 1, 1));
        kudu.client().deleteTable(table.table(), 600);
        input.add(upsert(table, 2, 2)).end();
        assertThatThrownBy(job.getJobExecutionResult()::get).hasStackTraceContaining("has no table '" + table.table());
    }

    @Test
    void aColumnThatBecomesImmutableKeepsItsFirstValue() throws Exception {
        TableSchema table = table("id:int32:key,v:int32,w:int32");
        start(table);
        send(upsert(table, 1, 1, 1));
        alter(table, new AlterTableOptions().changeImmutable("v", true));
        send(upsert(table, 1, 2, 2));
        alter(table, new AlterTableOptions().changeImmutable("v", false).changeImmutable("w", true));
        send(upsert(table, 2, 1, 1), upsert(table, 2, 2, 2), upsert(table, 2, 3, 3));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, 1, 2), row(2, 3, 1));
    }

    @Test
    void changesThatWereFoldedBeforeTheWriterKnewOfAnImmutableColumnKeepItsFirstValue() throws Exception {
        TableSchema table = table(COLUMNS);
        start(table);
        send(upsert(table, 1, 1));
        alter(table, new AlterTableOptions().changeImmutable("v", true));
        send(upsert(table, 2, 1), upsert(table, 2, 2), upsert(table, 2, 3));
        assertThat(rows(table)).contains(row(2, 1));
    }

    @ParameterizedTest
    @CsvSource({"false, 3", "true, 0"})
    void aFullBatchDropsOverwrittenChangesUnlessAColumnHasBecomeImmutable(boolean becomesImmutable, int expected)
            throws Exception {
        TableSchema table = table(COLUMNS);
        // This holds twenty rows of one change each, but not of two.
        KuduSinkBuilder<Change> sink =
                KuduSink.forChanges(cluster).maxBatchBytes(8500).flushInterval(Duration.ofSeconds(3));
        job = job(input, SluiceTypes.changes(table), sink, "parallelism.default=1")
                .executeAsync();
        send(upsert(table, -1, expected));
        if (becomesImmutable) {
            alter(table, new AlterTableOptions().changeImmutable("v", true));
        }

        send(IntStream.range(0, 80).mapToObj(i -> upsert(table, i % 20, i / 20)).toArray(Change[]::new));

        assertThat(rows(table))
                .hasSize(21)
                .allSatisfy(row -> assertThat(row.get(1)).isEqualTo(expected));
        assertThat(metrics.sum("batches") <= 3)
                .as("the changes folded into few batches")
                .isNotEqualTo(becomesImmutable);
    }

    @Test
    void aColumnThatBecomesMutableTakesUpdates() throws Exception {
        TableSchema table = cluster.createIfAbsent(NewTable.of(schema(COLUMNS)).immutable("v"));
        start(table);
        send(upsert(table, 1, 1));
        alter(table, new AlterTableOptions().changeImmutable("v", false));
        send(Change.update(PackedRow.of(table, 1, 2)));
        assertThat(rows(table)).containsExactly(row(1, 2));
    }

    @Test
    void anInsertTakesTheDefaultOfItsTime() throws Exception {
        TableSchema table = cluster.createIfAbsent(NewTable.of(schema(COLUMNS)).defaultValue("v", 1));
        start(table);
        send(Change.insert(new RowBuilder(table).set("id", 1).build()));
        alter(table, new AlterTableOptions().changeDefault("v", 2));
        send(Change.insert(new RowBuilder(table).set("id", 2).build()));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, 1), row(2, 2));
    }

    @Test
    void aRangeThatIsReplacedByANarrowerOneTakesUpdatesAndDeletes() throws Exception {
        TableSchema table = cluster.createIfAbsent(NewTable.of(schema(COLUMNS)).rangePartition("id", 0, 100));
        start(table);
        send(upsert(table, 50, 0));
        alter(
                table,
                new AlterTableOptions()
                        .dropRangePartition(bound(table, 0), bound(table, 100))
                        .addRangePartition(bound(table, 10), bound(table, 100)));
        kudu.upsert(table.table(), Stream.of(row(50, 1), row(51, 1)));
        // By then the dropped tablet's server has deleted it, and the writer opens the table again before it writes.
        Thread.sleep(6000);
        send(
                Change.update(PackedRow.of(table, 50, 2)),
                Change.update(PackedRow.of(table, 50, 3)),
                Change.delete(PackedRow.of(table, 51, 0)));
        assertThat(rows(table)).containsExactly(row(50, 3));
    }

    private PartialRow bound(TableSchema table, int id) throws KuduException {
        PartialRow bound = kudu.client().openTable(table.table()).getSchema().newPartialRow();
        bound.addInt("id", id);
        return bound;
    }

    @Test
    void aKeyThatNoRangeHoldsIsAbsentUntilItsRangeIsAdded() throws Exception {
        TableSchema table = cluster.createIfAbsent(NewTable.of(schema(COLUMNS)).rangePartition("id", null, 10));
        start(table);
        send(Change.delete(PackedRow.of(table, 20, 0)), Change.update(PackedRow.of(table, 21, 0)));

        Schema columns = kudu.client().openTable(table.table()).getSchema();
        PartialRow from = columns.newPartialRow();
        from.addInt("id", 10);
        alter(table, new AlterTableOptions().addRangePartition(from, columns.newPartialRow()));
        kudu.upsert(table.table(), Stream.of(row(20, 1), row(21, 1)));
        send(Change.delete(PackedRow.of(table, 20, 0)), Change.update(PackedRow.of(table, 21, 2)));
        assertThat(rows(table)).containsExactly(row(21, 2));
    }
}
