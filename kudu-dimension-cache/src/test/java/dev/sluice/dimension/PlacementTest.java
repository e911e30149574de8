package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.kudu.KuduFilter;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What sets each placement apart. */
class PlacementTest extends DimensionTestBase {
    private static long loaders() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("sluice-dimension-"))
                .count();
    }

    @ParameterizedTest
    @CsvSource({"SHARED,1,600", "BROADCAST,1,600", "PARTITIONED,3,200"})
    void scansAndRowsSeenByThreeSubtasks(Placement placement, int scanners, int rowsSeen) throws Exception {
        write(LongStream.range(0, 200).mapToObj(id -> user(id, "u")).toList());
        start(dimension(placement), 3);
        assertThat(joins(LongStream.range(0, 200).mapToObj(id -> id + "=u").toArray(String[]::new)))
                .isTrue();
        assertThat(loaders()).isEqualTo(scanners);
        assertThat(metrics.sum("rows")).isEqualTo(rowsSeen);
        LocalFlink.cancel(job);
        Await.until("the loaders have stopped", () -> loaders() == 0);
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void aBroadcastRestoresAndCheckpointsWhileKuduIsDownButNotWithAnotherSelection() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            use(own);
            cluster = cluster.withTimeout(Duration.ofSeconds(1));
            write(user(1, "ann"), user(2, "bob"));
            start(dimension(Placement.BROADCAST), 2);
            assertThat(joins("1=ann")).isTrue();
            savepointAndStop();
            write(List.of(), 2);

            own.master().pause();
            start(
                    dimension(Placement.BROADCAST),
                    3,
                    LocalFlink.restoreFromLatestIn(folder),
                    "execution.checkpointing.interval=100 ms");
            assertThat(joins("1=ann", "2=bob")).isTrue();
            awaitMetric("numberOfCompletedCheckpoints", 3);
            own.master().resume();
            awaitJoins("1=ann", "2=?");
            LocalFlink.cancel(job);

            start(
                    dimension(Placement.BROADCAST).where(KuduFilter.equalTo("name", "bob")),
                    1,
                    LocalFlink.restoreFromLatestIn(folder));
            assertThat(joins("1=?")).isTrue();
        }
    }
}
