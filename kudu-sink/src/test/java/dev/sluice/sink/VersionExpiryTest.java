package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.time.Duration;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class VersionExpiryTest extends SinkTestBase {
    private static final Duration RETENTION = Duration.ofSeconds(3);

    @Test
    void aVersionIsForgottenAfterItsRetention() throws Exception {
        TableSchema table = table("id:int32:key,version:int32");
        TestInput<Change> input = new TestInput<Change>().add(upsert(table, 1, 5), upsert(table, 1, 3));
        JobClient job = job(
                        input,
                        SluiceTypes.changes(table),
                        KuduSink.forChanges(cluster).versionColumn("version", RETENTION))
                .executeAsync();
        LocalFlink.awaitWhileRunning(job, "the older change is dropped", () -> metrics.sum("staleChanges") == 1);

        Thread.sleep(RETENTION.toMillis());
        input.add(upsert(table, 1, 4)).end();
        job.getJobExecutionResult().get();
        assertThat(rows(table)).containsExactly(row(1, 4));
    }
}
