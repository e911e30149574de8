package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The TaskManager, which is this JVM, freezes while its writer holds a change. Flink may have replaced the task by the time it wakes. */
@Tag("slow")
class FrozenProcessTest extends SinkTestBase {
    private static final AtomicBoolean FREEZE_AT_NEXT_CHANGE = new AtomicBoolean();
    private static volatile boolean awake;

    private final TestInput<Change> input = new TestInput<>();
    private TableSchema table;
    private JobClient job;

    static final class Freezing extends KuduWriter {
        Freezing(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected Change prepare(Change change) {
            if (FREEZE_AT_NEXT_CHANGE.getAndSet(false)) {
                long pid = ProcessHandle.current().pid();
                try {
                    new ProcessBuilder("sh", "-c", "kill -STOP %d; sleep 12; kill -CONT %d".formatted(pid, pid))
                            .start()
                            .waitFor();
                } catch (IOException | InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                awake = true;
            }
            return change;
        }
    }

    private void freezeWhileHoldingAChange() throws Exception {
        table = table("id:int32:key,v:int32");
        KuduSinkBuilder<Change> sink =
                KuduSink.forChanges(cluster).writer(Freezing::new).flushInterval(Duration.ofMillis(50));
        job = job(input.add(upsert(table, 1, 0)), SluiceTypes.changes(table), sink, "parallelism.default=1")
                .executeAsync();
        LocalFlink.awaitWhileRunning(job, "the first change is sent", () -> metrics.sum("numRecordsSend") == 1);
        awake = false;
        FREEZE_AT_NEXT_CHANGE.set(true);
        input.add(upsert(table, 1, 1));
        LocalFlink.awaitWhileRunning(job, "the process is awake", () -> awake);
    }

    @AfterEach
    void stopJob() {
        LocalFlink.cancel(job);
    }

    @Test
    void theChangeIsHeldBackWhileFlinkMayEndTheTaskAndLandsIfItDoesNot() throws Exception {
        freezeWhileHoldingAChange();

        Thread.sleep(3000);
        assertThat(rows(table)).containsExactly(row(1, 0));

        input.end();
        job.getJobExecutionResult().get();
        assertThat(rows(table)).containsExactly(row(1, 1));
    }
}
