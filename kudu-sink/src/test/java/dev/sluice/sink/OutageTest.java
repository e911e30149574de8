package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.sluice.core.Change;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class OutageTest extends SinkTestBase {
    @Test
    void aHistoryEndsLikeTheModelThroughAKilledLeaderAndAPausedOne() throws Exception {
        try (TestKudu replicated = TestKudu.start(3)) {
            use(replicated);
            History history = new History(cluster, 9, true).extend(12_000, 1500, 70_000);
            List<List<Change>> thirds = Lists.partition(history.changes, 4000);
            TestInput<Change> input = new TestInput<Change>().add(thirds.get(0));
            JobClient job = job(
                            input,
                            SluiceTypes.changes(history.table),
                            KuduSink.forChanges(cluster.withTimeout(Duration.ofSeconds(2)))
                                    .maxBatchRows(100)
                                    .deadLetters(letters))
                    .executeAsync();

            LocalFlink.awaitWhileRunning(job, "writing has begun", () -> metrics.sum("batches") > 2);
            ServerProcess killed = kudu.leaderOf(history.table.table());
            input.add(thirds.get(1));
            killed.kill();
            LocalFlink.awaitWhileRunning(
                    job,
                    "the others have taken over",
                    () -> metrics.sum("numRecordsSend") + metrics.sum("deadLetters") == 8000);
            killed.restart();

            ServerProcess paused = kudu.leaderOf(history.table.table());
            long retries = metrics.sum("retries");
            paused.pause();
            input.add(thirds.get(2)).end();
            LocalFlink.awaitWhileRunning(job, "a request has timed out", () -> metrics.sum("retries") > retries);
            paused.resume();
            job.getJobExecutionResult().get();

            assertThat(rows(history.table)).isEqualTo(history.expectedRows());
            assertThat(letters.read()).map(letter -> letter.origin().offset()).hasSameElementsAs(history.bad);
        }
    }

    @Test
    void anOutageFailsTheJobWithoutDeadLettersAndCancellingIsPromptAndFinal() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            use(own);
            TableSchema table = table("id:int32:key");
            TestInput<Change> input = new TestInput<Change>().add(upsert(table, 1));
            JobClient impatient = job(
                            input,
                            SluiceTypes.changes(table),
                            KuduSink.forChanges(cluster.withTimeout(Duration.ofSeconds(2)))
                                    .retryFor(Duration.ofSeconds(3))
                                    .deadLetters(letters))
                    .executeAsync();
            CompletableFuture<?> failure = impatient.getJobExecutionResult();
            JobClient patient = job(
                            input,
                            SluiceTypes.changes(table),
                            KuduSink.forChanges(cluster.withTimeout(Duration.ofMinutes(10)))
                                    .maxBatchRows(1))
                    .executeAsync();
            LocalFlink.awaitWhileRunning(patient, "both have written", () -> metrics.sum("numRecordsSend") == 2);

            own.tabletServers().get(0).kill();
            input.add(IntStream.range(2, 50).mapToObj(i -> upsert(table, i)).toList());
            assertThatThrownBy(failure::get)
                    .hasStackTraceContaining("Could not write to table '" + table.table() + "'");
            assertThat(letters.read()).isEmpty();

            // The wait inside ends long before the client's timeout or Flink's own limit on cancelling would.
            LocalFlink.cancel(patient);
            Await.until(
                    "no writer thread is left",
                    () -> Thread.getAllStackTraces().keySet().stream()
                            .noneMatch(thread -> thread.getName().equals("sluice-kudu-writer")));
            own.tabletServers().get(0).restart();
            write(KuduSink.forChanges(cluster), upsert(table, 100));
            assertThat(rows(table)).containsExactlyInAnyOrder(row(1), row(100));

            own.master().kill();
            assertThatThrownBy(() ->
                            cluster.withTimeout(Duration.ofSeconds(1)).schemas().schemaOf(table.table()))
                    .hasMessageContaining("check the masters' addresses")
                    .hasMessageNotContaining("KuduRpc");
        }
    }
}
