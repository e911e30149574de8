package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.source.KuduSource;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scans, look-ups and refreshes go on when a server hangs, is slow, or grants only some columns. */
@Tag("slow")
class ReadsOfTroubledServersTest extends ReadTestBase {
    private static final String COLUMNS = "id:int32:key,name:string,updated:timestamp,secret:string";
    private static final String SHORT_TIMEOUT = "'kudu.timeout' = '3 s'";

    private static ScanGate gate;

    @BeforeAll
    static void startGate() throws IOException {
        gate = new ScanGate();
    }

    @AfterAll
    static void stopGate() throws IOException {
        gate.close();
    }

    @BeforeEach
    void openGate() {
        gate.grantedColumns = null;
        gate.orderedScanTime = Duration.ZERO;
        gate.heldScans.set(0);
    }

    private String users() throws KuduException {
        String table = cluster.createIfAbsent(NewTable.of(TableSchema.parse(Names.unique("users"), COLUMNS))
                        .rangePartition("id", null, null))
                .table();
        kudu.upsert(table, Stream.of(row(1, "ann"), row(2, "bob")));
        return table;
    }

    @ParameterizedTest
    @ValueSource(strings = {DIRECT, BY_DIFF_SCANS})
    void lookUpsFollowTheNewLeaderWhileTheOldOneHangs(String cache) throws Exception {
        try (TestKudu own = TestKudu.start(3)) {
            use(own);
            String table = users();
            startLookups(table, cache, SHORT_TIMEOUT);
            assertThat(lookUp(1)).isEqualTo("ann");

            ServerProcess leader = own.leaderOf(table);
            leader.pause();
            Await.until("another server leads", () -> own.leaderOf(table) != leader);
            try (TestKudu uncached = TestKudu.at(own.masters())) {
                uncached.upsert(table, Stream.of(row(1, "amy")));
            }
            awaitLookup(1, "amy");
        }
    }

    @Test
    void aScanGoesOnFromTheNewLeaderWhenTheOldOneHangsInTheMiddleOfATablet() throws Exception {
        try (TestKudu own = TestKudu.start(3, "--scanner_max_batch_size_bytes=1024")) {
            use(own);
            String table = users();
            kudu.upsert(table, IntStream.range(0, 5000).mapToObj(id -> row(id, "name")));
            ServerProcess leader = own.leaderOf(table);
            KuduSource<PackedRow> source = KuduSource.of(cluster.withTimeout(Duration.ofSeconds(3)), table)
                    .build();
            TestOutput<Long> ids = TestOutput.of(env.fromSource(source, WatermarkStrategy.noWatermarks(), "Scan")
                    .map(found -> {
                        Thread.sleep(1);
                        return found.getLong("id");
                    }));
            CompletableFuture<?> result = env.executeAsync().getJobExecutionResult();
            Await.until("the scan has begun", () -> !ids.records().isEmpty());

            leader.pause();
            result.get();
            assertThat(ids.records())
                    .isEqualTo(LongStream.range(0, 5000).boxed().toList());
        }
    }

    @Test
    void aStreamingScanFinishesThoughOneRequestTakesLongerThanTheTimeout() throws Exception {
        use(gate.kudu);
        declare("t", "id INT, name STRING", users(), SHORT_TIMEOUT);
        gate.orderedScanTime = Duration.ofSeconds(4);
        assertThat(query("SELECT id FROM t WHERE name = 'bob'")).containsExactly(row(2));
        assertThat(gate.heldScans).hasValueGreaterThan(1);
    }

    @Test
    void aCancelledScanLeavesNoThreadWaitingForItsServer() throws Exception {
        use(gate.kudu);
        gate.orderedScanTime = Duration.ofSeconds(90);
        KuduSource<PackedRow> source = KuduSource.of(cluster.withTimeout(Duration.ofMinutes(5)), users())
                .build();
        TestOutput.of(env.fromSource(source, WatermarkStrategy.noWatermarks(), "Held scan"));
        String scanClass = Class.forName("dev.sluice.source.TabletScan").getName();
        JobClient job = env.executeAsync();
        Await.until("the scan waits", () -> gate.heldScans.get() > 0);
        LocalFlink.cancel(job);
        Await.until(
                "its thread has ended",
                () -> Thread.getAllStackTraces().values().stream()
                        .flatMap(Arrays::stream)
                        .noneMatch(frame -> frame.getClassName().equals(scanClass)));
    }

    @Test
    void aDiffScanThatTimesOutGivesWayToAFullLoad() throws Exception {
        use(gate.kudu);
        String table = users();
        gate.orderedScanTime = Duration.ofSeconds(4);
        startLookups(table, BY_DIFF_SCANS, SHORT_TIMEOUT);
        assertThat(lookUp(1)).isEqualTo("ann");
        kudu.upsert(table, Stream.of(row(1, "amy")));
        awaitLookup(1, "amy");
        assertThat(gate.heldScans).hasPositiveValue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"streaming", "batch"})
    void aGrantOnSomeColumnsIsEnoughToScanThem(String mode) throws Exception {
        use(gate.kudu, "execution.runtime-mode=" + mode);
        String table = users();
        gate.grantedColumns = Set.of("id", "name");
        assertThat(query("SELECT name FROM k.db." + table)).containsExactly(row("ann"), row("bob"));
        assertThatThrownBy(() -> query("SELECT id, secret FROM k.db." + table))
                .hasStackTraceContaining("Kudu does not let this job scan table '" + table);
    }

    @Test
    void aGrantOnSomeColumnsIsEnoughToRefreshThemByDiffScans() throws Exception {
        use(gate.kudu);
        String table = users();
        gate.grantedColumns = Set.of("id", "name");
        startLookups(table, BY_DIFF_SCANS, "'lookup.full-cache.first-load-timeout' = '20 s'");
        assertThat(lookUp(1)).isEqualTo("ann");
        kudu.upsert(table, Stream.of(row(1, "amy")));
        awaitLookup(1, "amy");
    }
}
