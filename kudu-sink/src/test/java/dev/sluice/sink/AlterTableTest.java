package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.core.execution.JobClient;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.PartialRow;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class AlterTableTest extends SinkTestBase {
    private final TestInput<Change> input = new TestInput<>();
    private TableSchema table;
    private JobClient job;

    @BeforeEach
    void startJob() throws Exception {
        table = cluster.createIfAbsent(
                NewTable.of(schema("id:int32:key,a:string,b:string")).rangePartition("id", 0, 100));
        job = job(
                        input,
                        SluiceTypes.changes(table),
                        KuduSink.forChanges(cluster)
                                .flushInterval(Duration.ofMillis(50))
                                .deadLetters(letters),
                        "parallelism.default=1")
                .executeAsync();
        writeAndWait(upsert(table, 1, "a1", "b1"));
    }

    private void writeAndWait(Change... changes) {
        long target = metrics.sum("numRecordsSend") + metrics.sum("deadLetters") + changes.length;
        input.add(changes);
        LocalFlink.awaitWhileRunning(
                job,
                "the changes have landed",
                () -> metrics.sum("numRecordsSend") + metrics.sum("deadLetters") == target);
    }

    private TableSchema alter(AlterTableOptions change) throws KuduException {
        kudu.client().alterTable(table.table(), change);
        return cluster.schemas().schemaOf(table.table());
    }

    @Test
    void anAddedColumnIsFilledAndADeleteClearsItEvenBeforeTheWriterKnowsIt() throws Exception {
        TableSchema wider = alter(new AlterTableOptions().addNullableColumn("c", Type.STRING));
        write(KuduSink.forChanges(cluster), upsert(wider, 1, "a1", "b1", "from another job"));
        writeAndWait(Change.delete(PackedRow.of(table, 1, null, null)), upsert(table, 1, "a", "b"));
        writeAndWait(upsert(table, 2, "a2", "b2"), upsert(wider, 3, "a3", "b3", "c3"));
        LocalFlink.cancel(job);
        assertThat(rows(table))
                .containsExactlyInAnyOrder(row(1, "a", "b", null), row(2, "a2", "b2", null), row(3, "a3", "b3", "c3"));
    }

    @Test
    void aDroppedColumnShiftsNoValue() throws Exception {
        alter(new AlterTableOptions().dropColumn("a").addNullableColumn("c", Type.STRING));
        writeAndWait(
                Change.upsert(new RowBuilder(table).set("id", 2).set("b", "b2").build()));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "b1", null), row(2, "b2", null));
        assertFailsOn(upsert(table, 3, "a3", "b3"), "no column 'a'");
    }

    @Test
    void aRenamedColumnIsWrittenOnlyUnderItsNewName() throws Exception {
        TableSchema renamed = alter(new AlterTableOptions().renameColumn("a", "z"));
        writeAndWait(upsert(renamed, 2, "z2", "b2"));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "a1", "b1"), row(2, "z2", "b2"));
        assertFailsOn(upsert(table, 3, "a3", "b3"), "no column 'a'");
    }

    @Test
    void aNewRangePartitionIsUsedAtOnce() throws Exception {
        writeAndWait(upsert(table, 150, "refused", ""));
        Schema columns = kudu.client().openTable(table.table()).getSchema();
        PartialRow from = columns.newPartialRow();
        from.addInt("id", 100);
        alter(new AlterTableOptions().addRangePartition(from, columns.newPartialRow()));
        writeAndWait(upsert(table, 151, "a", "b"));
        LocalFlink.cancel(job);
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, "a1", "b1"), row(151, "a", "b"));
    }

    private void assertFailsOn(Change change, String message) throws IOException {
        CompletableFuture<?> result = job.getJobExecutionResult();
        input.add(change);
        assertThatThrownBy(result::get).hasStackTraceContaining(message);
        assertThat(rows(table)).hasSize(2);
        assertThat(letters.read()).isEmpty();
    }

    @Test
    void aRowThatNoLongerNeedsADroppedColumnIsNotRefused() throws Exception {
        TableSchema strict = alter(new AlterTableOptions()
                .addColumn(new ColumnSchema.ColumnSchemaBuilder("c", Type.STRING)
                        .defaultValue("")
                        .build()));
        alter(new AlterTableOptions().removeDefault("c"));
        writeAndWait(upsert(strict, 2, "a2", "b2", "c2"));
        alter(new AlterTableOptions().dropColumn("c"));
        Thread.sleep(2100);
        writeAndWait(upsert(table, 3, "a3", "b3"));
        LocalFlink.cancel(job);
        assertThat(rows(table)).contains(row(3, "a3", "b3"));
    }
}
