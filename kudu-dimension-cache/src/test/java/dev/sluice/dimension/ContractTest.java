package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The refresh contract, which a subclass for each placement runs. */
abstract class ContractTest extends DimensionTestBase {
    /** For the tests that stop a server. */
    private static TestKudu fragile;

    private final Placement placement;

    ContractTest(Placement placement) {
        this.placement = placement;
    }

    @BeforeAll
    static void startFragileKudu() {
        // Each batch of a scan is small and slow, so that a kill lands in the middle of one.
        fragile = TestKudu.start(
                1, "--scanner_max_batch_size_bytes=4096", "--scanner_inject_latency_on_each_batch_ms=20");
    }

    @AfterAll
    static void stopFragileKudu() {
        fragile.close();
    }

    private ServerProcess useFragile() {
        use(fragile);
        return fragile.tabletServers().get(0);
    }

    /** Appends each result's timestamp, or says that it is late. */
    private static final class Lateness extends ProcessFunction<String, String> {
        @Override
        public void processElement(String result, Context context, Collector<String> out) {
            long watermark = context.timerService().currentWatermark();
            out.collect(result
                    + (context.timestamp() <= watermark ? " is late" : " at " + context.timestamp())
                    + (watermark > 0 ? " after a watermark" : ""));
        }
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void eventsWaitForTheFirstLoadInOrderAndNotLateWhileCheckpointsAreTriggered() throws Exception {
        ServerProcess server = useFragile();
        write(LongStream.range(0, 500).mapToObj(id -> user(id, "u" + id)).toList());
        StreamExecutionEnvironment env = environment(
                1,
                "execution.checkpointing.interval=50 ms",
                "execution.checkpointing.unaligned.enabled=true",
                "pipeline.auto-watermark-interval=5 ms");
        DataStream<Long> ids = input.add(LongStream.range(0, 499).boxed().toList())
                .in(env, Types.LONG)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((id, previous) -> id));
        output.from(named(ids.rebalance(), dimension(placement).build()).process(new Lateness()));

        server.pause();
        job = env.executeAsync();
        Thread.sleep(1000);
        assertThat(output.records()).isEmpty();
        server.resume();

        assertThat(awaitOutput(499))
                .map(result -> result.replace(" after a watermark", ""))
                .isEqualTo(LongStream.range(0, 499)
                        .mapToObj(id -> id + "=u" + id + " at " + id)
                        .toList());
        awaitMetric("numberOfCompletedCheckpoints", 2);
        input.add(499L);
        assertThat(awaitOutput(500)).last().isEqualTo("499=u499 at 499 after a watermark");
    }

    @Test
    void anEmptyTableCountsAsLoadedAndRefreshesHoldOnAnIdleStream() throws Exception {
        start(dimension(placement), 2);
        assertThat(joins("1=?")).isTrue();
        write(user(1, "ann"), user(200, "bob"));
        awaitMetric("rows", placement == Placement.PARTITIONED ? 2 : 4);
        assertThat(joins("1=ann", "200=bob")).isTrue();
        write(List.of(user(1, "amy")), 200);
        awaitJoins("1=amy", "200=?");
        assertThat(metrics.sum("hits")).isPositive();
        assertThat(metrics.sum("misses")).isPositive();
        assertThat(metrics.sum("bytes")).isPositive();
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void afterAFailureAndAfterARescaleEveryEventStillFindsItsRow() throws Exception {
        write(LongStream.range(0, 300).mapToObj(id -> user(id, "u" + id)).toList());
        StreamExecutionEnvironment env =
                environment(2, LocalFlink.restartOnce(), "execution.checkpointing.interval=100 ms");
        FailOnce<String> failure = new FailOnce<>();
        output.from(failure.after(named(ids(env), dimension(placement).build())));
        job = env.executeAsync();
        List<Long> all = LongStream.range(0, 300).boxed().toList();
        LocalFlink.awaitWhileRunning(job, "the job has restored", () -> {
            // A backlog would hold up the checkpoint that the failure waits for.
            if (input.size() < output.records().size() + 100) {
                input.add(all.subList(0, 20));
            }
            return failure.failedAndRestored();
        });
        input.add(299L);
        LocalFlink.awaitWhileRunning(
                job, "the job has caught up", () -> output.records().contains("299=u299"));
        savepointAndStop();

        input.add(all);
        start(
                dimension(placement),
                3,
                LocalFlink.restoreFromLatestIn(folder),
                "execution.state-recovery.ignore-unclaimed-state=true");
        LocalFlink.awaitWhileRunning(
                job, "all ids are joined", () -> Set.copyOf(output.records()).size() >= all.size());
        assertThat(Set.copyOf(output.records()))
                .isEqualTo(all.stream().map(id -> id + "=u" + id).collect(Collectors.toSet()));
    }

    @Test
    void kuduKilledInMidScanLeavesTheLastSnapshotAndCheckpointsGoOn() throws Exception {
        ServerProcess server = useFragile();
        write(LongStream.range(0, 3000).mapToObj(id -> user(id, "u" + id)).toList());
        cluster = cluster.withTimeout(Duration.ofSeconds(1));
        start(dimension(placement), 2, "execution.checkpointing.interval=100 ms");
        assertThat(joins("0=u0", "2999=u2999")).isTrue();

        server.kill();
        try {
            long checkpoints = metrics.sum("numberOfCompletedCheckpoints");
            awaitMetric("refreshFailures", 2);
            awaitMetric("numberOfCompletedCheckpoints", checkpoints + 2);
            assertThat(joins(LongStream.range(0, 3000)
                            .mapToObj(id -> id + "=u" + id)
                            .toArray(String[]::new)))
                    .isTrue();
        } finally {
            server.restart();
        }
        write(user(0, "back"));
        awaitJoins("0=back");
    }

    @ParameterizedTest(name = "incremental {0}")
    @ValueSource(booleans = {false, true})
    void aSnapshotIsConsistentWhileWritesRaceTheScan(boolean incremental) throws Exception {
        // Rows are numbered up one tablet after the other, so at any one time the first is equal to the second or one
        // ahead.
        write(user(1, "0"), user(101, "0"));
        KuduDimensionBuilder team = dimension(placement).keyedBy("team").refreshEvery(Duration.ofMillis(1));
        StreamExecutionEnvironment env = environment(1);
        output.from(named(input.in(env, Types.LONG), (incremental ? team.incrementalByDiffScan() : team).build()));
        job = env.executeAsync();
        int events = 0;
        while (Set.copyOf(output.records()).size() < 30) {
            write(user(1, Integer.toString(++events)));
            write(user(101, Integer.toString(events)));
            input.add(0L);
            awaitOutput(2 * events);
        }
        assertThat(Lists.partition(output.records(), 2))
                .allSatisfy(pair -> assertThat(
                                Math.abs(Integer.parseInt(pair.get(0).substring(2))
                                        - Integer.parseInt(pair.get(1).substring(2))))
                        .isLessThan(2));
    }

    @ParameterizedTest(name = "by diff scan {0}")
    @ValueSource(booleans = {false, true})
    void anIncrementalRefreshSeesUpdatesDeletesAndRowsThatLeaveTheFilter(boolean diffScan) throws Exception {
        write(user(1, "ann"), user(2, "bob"), user(3, "cat"), user(4, "zed"));
        KuduDimensionBuilder users = dimension(placement).columns("name").where(KuduFilter.lessThan("name", "x"));
        start(
                diffScan
                        ? users.incrementalByDiffScan()
                        : users.incrementalByUpdateTime("updated", Duration.ofSeconds(5)),
                1);
        assertThat(joins("1=ann", "4=?")).isTrue();
        write(user(1, "amy"), user(2, "zoe"), user(4, "dan"), user(500, "eve"));
        awaitJoins("1=amy", "2=?", "3=cat", "4=dan", "500=eve");
        assertThat(metrics.sum("fullLoads")).isEqualTo(1);
        write(List.of(), 3);
        awaitJoins("3=?", "1=amy");
        assertThat(metrics.sum("fullLoads")).isEqualTo(diffScan ? 1 : 2);
    }

    @Test
    void aSuddenlySmallerSnapshotIsHeldBackUntilTheMaximumAge() throws Exception {
        write(LongStream.range(0, 10).mapToObj(id -> user(id, "u" + id)).toList());
        start(dimension(placement).holdBackShrinkBelow(0.5).maxAge(Duration.ofSeconds(2)), 1);
        assertThat(joins("9=u9")).isTrue();
        write(List.of(), LongStream.range(1, 10).toArray());
        awaitMetric("refreshFailures", 1);
        assertThat(joins("9=u9")).isTrue();
        assertJobFails("maximum age of 2 s: a refresh was held back because it shrank from 10 to 1 rows");
    }

    @Test
    void theWaitForTheFirstLoadEnds() throws Exception {
        ServerProcess server = useFragile();
        server.pause();
        try {
            start(dimension(placement).firstLoadTimeout(Duration.ofMillis(500)), 1);
            assertJobFails("was not loaded within 500 ms");
        } finally {
            server.resume();
        }
    }

    @Test
    void aTableOverTheMemoryLimitNamesTheWaysOut() throws Exception {
        write(LongStream.range(0, 1000).mapToObj(id -> user(id, "u")).toList());
        start(dimension(placement).maxBytes(10_000), 1);
        assertJobFails("does not fit in its maxBytes of 10000. Load fewer columns");
    }

    @Test
    void aMissIsReadThroughWithoutChangingTheOrder() throws Exception {
        write(user(1, "old"));
        start(
                dimension(placement)
                        .refreshEvery(Duration.ofHours(1))
                        .where(KuduFilter.isNotNull("name"))
                        .readThrough(10, Duration.ofHours(1)),
                1);
        assertThat(joins("1=old")).isTrue();
        write(LongStream.range(2, 40)
                .mapToObj(id -> user(id, id == 7 ? null : "new"))
                .toList());
        List<Long> ids = new Random(1).longs(300, 1, 45).boxed().toList();
        input.add(ids);
        assertThat(awaitOutput(301).subList(1, 301))
                .isEqualTo(ids.stream()
                        .map(id -> id + (id == 1 ? "=old" : id == 7 || id >= 40 ? "=?" : "=new"))
                        .toList());
    }
}
