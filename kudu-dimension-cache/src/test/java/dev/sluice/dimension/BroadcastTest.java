package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.PackedRow;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only a broadcast has: a restored snapshot that ages, and a second input that must not hold event time back. */
class BroadcastTest extends DimensionTestBase {
    private static final Duration MAX_AGE = Duration.ofSeconds(12);
    private static volatile long openNoSoonerThanMillis;

    private static final class SlowToOpen extends DimensionJoin<Long, PackedRow, String> {
        @Override
        public void open(OpenContext context) throws InterruptedException {
            Thread.sleep(Math.max(0, openNoSoonerThanMillis - System.currentTimeMillis()));
        }

        @Override
        protected void onMatch(Long id, PackedRow user, Collector<String> out) {
            out.collect(id + "=" + user.getString("name"));
        }
    }

    private void startSlowly(long openAtMillis, String... settings) throws Exception {
        openNoSoonerThanMillis = openAtMillis;
        StreamExecutionEnvironment env = environment(1, settings);
        output.from(dimension(Placement.BROADCAST).maxAge(MAX_AGE).build().join(ids(env), id -> id, new SlowToOpen()));
        job = env.executeAsync();
    }

    /** The reader starts while the restored snapshot is young, and the join only after it has expired. */
    @Test
    @Tag("slow")
    void aRestoredSnapshotThatExpiresDuringASlowStartIsNotServedAndStallsNothing() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            use(own);
            write(user(1, "ann"));
            startSlowly(0);
            assertThat(joins("1=ann")).isTrue();
            savepointAndStop();
            long expiry = System.currentTimeMillis() + MAX_AGE.toMillis();
            write(user(1, "amy"));

            own.tabletServers().get(0).pause();
            startSlowly(expiry, LocalFlink.restoreFromLatestIn(folder), "execution.checkpointing.interval=100 ms");
            input.add(1L);
            Thread.sleep(expiry + 1500 - System.currentTimeMillis());
            own.tabletServers().get(0).resume();
            Await.until(
                    "the event is joined",
                    Duration.ofSeconds(30),
                    () -> output.records().size() == 2);
            assertThat(output.records()).containsExactly("1=ann", "1=amy");
            awaitMetric("numberOfCompletedCheckpoints", 3);
        }
    }

    private static final class ReportsTime extends KeyedProcessFunction<Integer, String, String> {
        @Override
        public void processElement(String result, Context context, Collector<String> out) {
            context.timerService().registerEventTimeTimer(context.timestamp());
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<String> out) {
            out.collect("passed " + time);
        }
    }

    /** The join's events stop at 5, so time can pass 5 only when the join has said that it is idle. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag(LocalFlink.EVERY_FLINK)
    void aJoinWhoseEventsAreIdleDoesNotHoldTimeBack(boolean readThrough) throws Exception {
        StreamExecutionEnvironment env = environment(1, "pipeline.auto-watermark-interval=10 ms");
        WatermarkStrategy<Long> byId =
                WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((id, previous) -> id);
        KuduDimensionBuilder users = dimension(Placement.BROADCAST);
        DataStream<String> joined = named(
                input.add(5L).in(env, Types.LONG).assignTimestampsAndWatermarks(byId.withIdleness(QUICKLY)),
                (readThrough ? users.readThrough(10, QUICKLY) : users).build());
        DataStream<String> later =
                env.fromData(100L).assignTimestampsAndWatermarks(byId).map(String::valueOf);
        output.from(joined.union(later).keyBy(result -> 0).process(new ReportsTime()));
        job = env.executeAsync();
        assertThat(awaitOutput(2)).containsExactly("passed 5", "passed 100");
    }
}
