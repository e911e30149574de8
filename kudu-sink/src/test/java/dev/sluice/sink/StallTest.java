package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.sluice.core.Change;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server that hangs holds requests which have timed out. None of them may land after a newer write. */
@Tag("slow")
class StallTest extends SinkTestBase {
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** How long a request that Kudu's client sends again takes to land, with room to spare. */
    private static final Duration SETTLING = Duration.ofSeconds(4);

    private final TestInput<Change> input = new TestInput<>();
    private TableSchema table;
    private JobClient job;

    private void startWritingToOneTablet(TestKudu servers, String... settings) throws Exception {
        use(servers);
        table = cluster.createIfAbsent(
                NewTable.of(schema("id:int32:key,v:int32,text:string")).rangePartition("id", null, null));
        StreamExecutionEnvironment env = LocalFlink.environment(1, ObjectArrays.concat(metrics.setting(), settings));
        input.in(env, SluiceTypes.changes(table))
                .sinkTo(KuduSink.forChanges(cluster.withTimeout(TIMEOUT))
                        .flushInterval(Duration.ofMillis(50))
                        .retryFor(Duration.ofSeconds(40))
                        .build());
        job = env.executeAsync();
        input.add(change(0, 0));
        awaitSent(1);
    }

    @AfterEach
    void stopJob() {
        LocalFlink.cancel(job);
    }

    private Change change(int id, int value) {
        return upsert(table, id, value, null);
    }

    private void awaitSent(int changes) {
        LocalFlink.awaitWhileRunning(
                job, changes + " changes are sent", () -> metrics.sum("numRecordsSend") >= changes);
    }

    private void awaitRetries(int count) {
        LocalFlink.awaitWhileRunning(job, count + " requests have failed", () -> metrics.sum("retries") >= count);
    }

    private void addNewerChanges() {
        input.add(change(1, 2), Change.delete(change(2, 1).row()));
    }

    private void assertNewerChangesStay() throws Exception {
        Thread.sleep(SETTLING.toMillis());
        input.end();
        job.getJobExecutionResult().get();
        assertThat(rows(table)).containsExactlyInAnyOrder(row(0, 0, null), row(1, 2, null));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWriteThatTimedOutOnAFormerLeaderDoesNotComeBack(boolean killed) throws Exception {
        try (TestKudu own = TestKudu.start(3, List.of("--table_locations_ttl_ms=8000"), List.of())) {
            startWritingToOneTablet(own);
            ServerProcess leader = own.leaderOf(table.table());
            leader.pause();
            input.add(change(1, 1), change(2, 1));
            awaitSent(3);
            addNewerChanges();
            awaitSent(5);

            if (killed) {
                leader.kill();
            } else {
                leader.resume();
            }
            assertNewerChangesStay();
        }
    }

    @Test
    void writesFollowTheNewLeaderWhileTheOldOneStillHangs() throws Exception {
        try (TestKudu own = TestKudu.start(3)) {
            startWritingToOneTablet(own);
            own.leaderOf(table.table()).pause();
            input.add(change(1, 1)).end();
            job.getJobExecutionResult().get();
            assertThat(rows(table)).contains(row(1, 1, null));
        }
    }

    /** The only replica wakes with the old requests in its socket, and throttles some of them. */
    @Test
    void requestsInAPausedServersSocketLandBeforeNewerWritesOrNever() throws Exception {
        try (TestKudu own = TestKudu.start(1, "--tablet_throttler_rpc_per_sec=10")) {
            startWritingToOneTablet(own);
            own.tabletServers().get(0).pause();
            input.add(change(1, 1), change(2, 1));
            awaitRetries(4);
            addNewerChanges();
            own.tabletServers().get(0).resume();
            awaitSent(5);
            assertNewerChangesStay();
        }
    }

    /** The old task's request is in the socket, and the task that replaces it knows nothing of it. */
    @Test
    void aRequestOfAnEndedTaskLandsBeforeTheWritesOfItsSuccessor() throws Exception {
        try (TestKudu own = TestKudu.start(1, "--tablet_throttler_rpc_per_sec=10")) {
            startWritingToOneTablet(own);
            own.tabletServers().get(0).pause();
            input.add(change(1, 1), change(2, 1));
            Thread.sleep(TIMEOUT.toMillis() / 2);
            LocalFlink.cancel(job);

            addNewerChanges();
            job = job(input, SluiceTypes.changes(table), KuduSink.forChanges(cluster))
                    .executeAsync();
            Thread.sleep(TIMEOUT.toMillis());
            own.tabletServers().get(0).resume();
            awaitSent(6);
            assertNewerChangesStay();
        }
    }

    /** The request is larger than the paused server's socket takes, so its end still waits in this machine's kernel. */
    @Test
    void whatTheKernelHasNotSentIsDiscardedWithTheClient() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            startWritingToOneTablet(own);
            own.tabletServers().get(0).pause();
            String text = "x".repeat(60_000);
            input.add(IntStream.rangeClosed(1, 15)
                    .mapToObj(id -> upsert(table, id, 1, text))
                    .toList());
            Thread.sleep(TIMEOUT.toMillis() / 2);
            LocalFlink.cancel(job);

            own.tabletServers().get(0).resume();
            Thread.sleep(SETTLING.toMillis());
            assertThat(rows(table)).map(row -> row.get(0)).containsExactly(0);
        }
    }
}
