package dev.sluice.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.NewTable;
import dev.sluice.kudu.internal.Tables;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestOutput;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.kudu.client.ReplicaSelection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
@Tag(LocalFlink.EVERY_FLINK)
class KuduSourceTest {
    public enum Level {
        GOLD,
        SILVER
    }

    public record User(int id, Level level) {}

    private final TestKudu kudu;
    private final KuduCluster cluster;

    KuduSourceTest(TestKudu kudu) {
        this.kudu = kudu;
        cluster = KuduCluster.at(kudu.masters());
    }

    private String table(String columns) {
        return cluster.createIfAbsent(NewTable.of(TableSchema.parse(Names.unique("source"), columns))
                        .hashPartitions(2))
                .table();
    }

    @Test
    void optionsChooseTheColumnsAndRowsBecomeRecords() throws Exception {
        String table = table("id:int32:key,secret:string,level:string");
        kudu.upsert(table, Stream.of(List.of(1, "x", "GOLD"), List.of(2, "y", "SILVER")));
        KuduSource.Builder users = KuduSource.of(cluster, table)
                .configure(Configuration.fromMap(
                        Map.of("kudu.scan.columns", "level, id", "kudu.scan.locality", "closest-replica")));

        assertThat(SluiceTypes.schemasOf(users.build().getProducedType()).get(0).names())
                .containsExactly("level", "id");
        assertThat(LocalFlink.environment(1)
                        .fromSource(users.build(User.class), WatermarkStrategy.noWatermarks(), "Users")
                        .executeAndCollect(3))
                .containsExactlyInAnyOrder(new User(1, Level.GOLD), new User(2, Level.SILVER));
        assertThatThrownBy(() -> users.columns("id").build(User.class)).hasMessageContaining("no column 'level'");
    }

    @Test
    void anUnsortedScanRefusesACheckpoint() throws Exception {
        String table = table("id:int32:key");
        kudu.upsert(table, IntStream.range(0, 20_000).mapToObj(List::of));
        StreamExecutionEnvironment env = LocalFlink.environment(1, "execution.checkpointing.interval=50 ms");
        TestOutput.of(env.fromSource(
                        KuduSource.of(cluster, table).forBatchMode().build(), WatermarkStrategy.noWatermarks(), "Scan")
                .map(row -> {
                    Thread.sleep(1);
                    return row.getInt("id");
                }));

        assertThatThrownBy(env::execute).hasStackTraceContaining("cannot be checkpointed");
    }

    @Test
    void aScanIsOneSnapshotAndExactlyOnceThroughARestore() throws Exception {
        StreamExecutionEnvironment env =
                LocalFlink.environment(1, "execution.checkpointing.interval=100 ms", LocalFlink.restartOnce());
        String table = table("id:int32:key,n:int32");
        kudu.upsert(table, IntStream.range(0, 6000).mapToObj(i -> List.of(i, 1)));
        FailOnce<PackedRow> failure = new FailOnce<>();
        DataStream<PackedRow> rows = env.fromSource(
                KuduSource.of(cluster, table)
                        .where(KuduFilter.atLeast("id", 10))
                        .build(),
                WatermarkStrategy.noWatermarks(),
                "Scan");
        TestOutput<PackedRow> seen = TestOutput.of(rows);

        // The iterator returns only what checkpoints cover, so it shows any row that a restore repeats.
        try (CloseableIterator<PackedRow> results = failure.after(rows).executeAndCollect()) {
            Await.until("the scan has begun", () -> !seen.records().isEmpty());
            kudu.upsert(table, IntStream.range(0, 7000).mapToObj(i -> List.of(i, 2)));
            assertThat(ImmutableList.copyOf(results).stream()
                            .map(found -> found.getLong("id") * found.getLong("n"))
                            .sorted()
                            .toList())
                    .isEqualTo(LongStream.range(10, 6000).boxed().toList());
        }
        assertThat(failure.failedAndRestored()).isTrue();
    }

    @Test
    void aRestoredScanOfOtherColumnsIsRefused() throws Exception {
        TableSchema columns = cluster.schemas().schemaOf(table("id:int32:key,a:int32,b:int32"));
        ScanPlan stored =
                new ScanPlan(cluster, columns.project(List.of("a")), List.of(), ReplicaSelection.LEADER_ONLY, 1, true);
        ScanPlan wanted =
                new ScanPlan(cluster, columns.project(List.of("b")), List.of(), ReplicaSelection.LEADER_ONLY, 1, true);
        try (Tables tables = Tables.forReading(cluster);
                TabletScan scan = new TabletScan(tables, wanted, stored.splits().get(0))) {
            assertThatThrownBy(scan::nextRows).hasMessageContaining("reads the columns [a], but this job wants [b]");
        }
    }
}
