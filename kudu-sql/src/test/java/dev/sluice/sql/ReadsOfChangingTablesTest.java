package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.NewTable;
import dev.sluice.source.KuduSource;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.PartialRow;
import org.apache.kudu.client.RangePartitionBound;
import org.apache.kudu.client.RangePartitionWithCustomHashSchema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans and look-ups give the right rows, or an error, while the table's name and ranges change. */
class ReadsOfChangingTablesTest extends ReadTestBase {
    private static final String COLUMNS = "id:int32:key,name:string";

    private static NewTable newTable() {
        return NewTable.of(TableSchema.parse(Names.unique("ranges"), COLUMNS));
    }

    private String withRangesOfAHundred(NewTable table, int ranges) throws KuduException {
        IntStream.range(0, ranges).forEach(i -> table.rangePartition("id", 100 * i, 100 * i + 100));
        String name = cluster.createIfAbsent(table).table();
        kudu.upsert(name, IntStream.range(0, 100 * ranges).mapToObj(id -> row(id, "old")));
        return name;
    }

    private PartialRow bound(String table, int id) throws KuduException {
        PartialRow bound = kudu.client().openTable(table).getSchema().newPartialRow();
        bound.addInt("id", id);
        return bound;
    }

    @Test
    void lookUpsFollowASwappedTable() throws Exception {
        String live = table(COLUMNS);
        String next = table(COLUMNS);
        kudu.upsert(live, Stream.of(row(1, "old")));
        kudu.upsert(next, Stream.of(row(1, "new")));
        startLookups(live, DIRECT);
        assertThat(lookUp(1)).isEqualTo("old");

        kudu.client().alterTable(live, new AlterTableOptions().renameTable(Names.unique("archive")));
        kudu.client().alterTable(next, new AlterTableOptions().renameTable(live));
        awaitLookup(1, "new");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lookUpsFindTheRowsOfAnAddedRangeAtOnce(boolean withItsOwnHashing) throws Exception {
        // Kudu lets a range have its own hashing only in a table that is hashed.
        String table = withRangesOfAHundred(withItsOwnHashing ? newTable().hashPartitions(2, "id") : newTable(), 1);
        startLookups(table, DIRECT);
        assertThat(lookUp(100)).isEqualTo("?");

        RangePartitionWithCustomHashSchema hashed = new RangePartitionWithCustomHashSchema(
                bound(table, 100),
                bound(table, 200),
                RangePartitionBound.INCLUSIVE_BOUND,
                RangePartitionBound.EXCLUSIVE_BOUND);
        hashed.addHashPartitions(List.of("id"), 3, 7);
        kudu.client()
                .alterTable(
                        table,
                        withItsOwnHashing
                                ? new AlterTableOptions().addRangePartition(hashed)
                                : new AlterTableOptions().addRangePartition(bound(table, 100), bound(table, 200)));
        kudu.upsert(table, IntStream.range(100, 110).mapToObj(id -> row(id, "new")));
        assertThat(IntStream.range(100, 110).mapToObj(this::lookUp)).containsOnly("new");
    }

    /** A subtask takes four tablets at once, so the sixth is opened only after the first rows have been emitted. */
    @ParameterizedTest
    @CsvSource({"streaming,true", "batch,false"})
    @Tag("slow")
    void aRangeThatIsDroppedBeforeItIsReadFailsTheScan(String mode, boolean addedAgain, @TempDir Path folder)
            throws Exception {
        session(1, "execution.runtime-mode=" + mode);
        String table = withRangesOfAHundred(newTable(), 6);
        String started = folder.resolve("started").toString();
        String altered = folder.resolve("altered").toString();
        TestOutput.of(sql.toDataStream(sql.from("k.db." + table)).map(row -> {
            Files.writeString(Path.of(started), "");
            Await.until("the table is altered", () -> Files.exists(Path.of(altered)));
            return 1;
        }));
        CompletableFuture<?> result = env.executeAsync().getJobExecutionResult();
        Await.until("the scan has begun", () -> Files.exists(Path.of(started)));

        AlterTableOptions change = new AlterTableOptions().dropRangePartition(bound(table, 500), bound(table, 600));
        kudu.client()
                .alterTable(
                        table, addedAgain ? change.addRangePartition(bound(table, 500), bound(table, 600)) : change);
        Files.writeString(Path.of(altered), "");
        assertThatThrownBy(result::get).hasStackTraceContaining("was dropped before the scan had read it");
    }

    @Test
    void aFilterOnAColumnThatIsNotReadPassesOverNaN() throws Exception {
        String table = table("id:int32:key,d:double");
        kudu.upsert(table, Stream.of(row(1, 1.5), row(2, Double.NaN), row(3, 0.5)));
        KuduSource<PackedRow> source = KuduSource.of(cluster, table)
                .columns("id")
                .where(KuduFilter.atLeast("d", 1))
                .build();
        assertThat(env.fromSource(source, WatermarkStrategy.noWatermarks(), "Scan")
                        .executeAndCollect(3))
                .map(found -> found.get("id"))
                .containsExactly(1);
    }
}
