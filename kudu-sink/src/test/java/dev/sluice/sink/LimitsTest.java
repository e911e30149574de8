package dev.sluice.sink;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The sink stays within what a server takes, and leaves nothing behind. */
class LimitsTest extends SinkTestBase {
    private static final AtomicInteger OPEN_DESTINATIONS = new AtomicInteger();

    /** Kudu before 1.14 lacks the operations that make a replay harmless. The flag makes a master say so. */
    @Test
    @Tag("slow")
    void aKuduWithoutIgnoreOperationsIsRefusedAtSubmission() {
        try (TestKudu old = TestKudu.start(1, List.of("--master_support_ignore_operations=false"), List.of())) {
            use(old);
            TableSchema table = table("id:int32:key");
            assertThatThrownBy(
                            job(new TestInput<>(), SluiceTypes.changes(table), KuduSink.forChanges(cluster))
                                    ::getStreamGraph)
                    .hasStackTraceContaining("older than 1.14");
        }
    }

    /**
     * A cell of text takes 16 bytes more in a request than its own length. Requests start small and grow, so it takes this many rows
     * in one batch to reach the largest.
     */
    @Test
    @Tag("slow")
    void wideRowsOfShortTextNeverMakeARequestThatKuduCannotTake() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            use(own);
            String texts =
                    IntStream.range(0, 200).mapToObj(i -> ",c" + i + ":string").collect(joining());
            TableSchema table = cluster.createIfAbsent(
                    NewTable.of(schema("id:int32:key" + texts)).rangePartition("id", null, null));
            RowBuilder cells = new RowBuilder(table);
            IntStream.rangeClosed(1, 200).forEach(column -> cells.set(column, "ab"));
            PackedRow wide = cells.build();
            List<Change> changes = IntStream.range(0, 70_000)
                    .mapToObj(id -> Change.upsert(wide.toBuilder().set(0, id).build()))
                    .toList();
            KuduSinkBuilder<Change> sink = KuduSink.forChanges(cluster.withTimeout(Duration.ofMinutes(10)))
                    .maxBatchRows(changes.size())
                    .maxBatchBytes(256 << 20)
                    .flushInterval(Duration.ofMinutes(10));
            JobClient job = job(
                            new TestInput<Change>().add(changes).end(),
                            SluiceTypes.changes(table),
                            sink,
                            "parallelism.default=1")
                    .executeAsync();
            try {
                LocalFlink.awaitWhileRunning(job, "every row is sent", () -> {
                    assertThat(own.tabletServers().get(0).log().contains("RPC frame had a length of"))
                            .as("a request was too large")
                            .isFalse();
                    return metrics.sum("numRecordsSend") == changes.size();
                });
            } finally {
                LocalFlink.cancel(job);
            }
        }
    }

    static final class Unconstructible extends KuduWriter {
        Unconstructible(Setup setup) throws IOException {
            super(setup);
            throw new IOException("No licence");
        }
    }

    static final class CountedDestination implements DeadLetterDestination.Writer {
        CountedDestination() {
            OPEN_DESTINATIONS.incrementAndGet();
        }

        @Override
        public void write(DeadLetter letter) {}

        @Override
        public void flush() {}

        @Override
        public void close() {
            OPEN_DESTINATIONS.decrementAndGet();
        }
    }

    @Test
    void aSubclassWhoseConstructorThrowsLeavesNothingOpen() {
        TableSchema table = table("id:int32:key");
        KuduSinkBuilder<Change> sink =
                KuduSink.forChanges(cluster).writer(Unconstructible::new).deadLetters(CountedDestination::new);
        assertThatThrownBy(() -> write(sink, upsert(table, 1))).hasStackTraceContaining("No licence");
        Await.until("the writers have closed", Duration.ofSeconds(10), () -> OPEN_DESTINATIONS.get() == 0);
    }
}
