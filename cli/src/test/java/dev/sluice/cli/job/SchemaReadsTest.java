package dev.sluice.cli.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKudu;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** How a running parser reads schemas from Kudu. */
@ExtendWith(Servers.class)
@Tag("slow")
class SchemaReadsTest {
    private final String table = Names.unique("items");
    private final NewTable newTable = NewTable.of(TableSchema.parse(table, "id:int32:key"));

    private static ChangeReader reader(KuduCluster cluster) {
        return CdcParser.delimited("|")
                .fields("op,table,columns")
                .schemas(cluster.schemas())
                .build()
                .newReader();
    }

    @Test
    void unknownTablesShareAClientThatClosesWhenIdleAndANewTableIsFound(TestKudu kudu) {
        KuduCluster cluster = KuduCluster.at(kudu.masters());
        ChangeReader reader = reader(cluster);
        List<Change> changes = new ArrayList<>();
        List<DeadLetter> letters = new ArrayList<>();
        // Each client starts at least two threads.
        long threadsBefore = ManagementFactory.getThreadMXBean().getTotalStartedThreadCount();
        for (int i = 0; i < 100; i++) {
            reader.read(Message.of("I|" + table + "|1\nI|absent" + i + "|1"), changes::add, letters::add);
        }
        assertThat(ManagementFactory.getThreadMXBean().getTotalStartedThreadCount() - threadsBefore)
                .isLessThan(100);
        assertThat(letters).hasSize(200).allMatch(letter -> letter.reason().contains("has no table"));

        cluster.createIfAbsent(newTable);
        Await.until("the new table is found", () -> {
            reader.read(Message.of("I|" + table + "|1"), changes::add, letters::add);
            return !changes.isEmpty();
        });
        assertThat(hasSession()).isTrue();
        Await.until("the idle client has closed", () -> !hasSession());
    }

    private static boolean hasSession() {
        return Thread.getAllStackTraces().keySet().stream()
                .anyMatch(thread -> thread.getName().equals("sluice-kudu-schemas"));
    }

    @Test
    void anOutageIsWaitedThrough() throws Exception {
        try (TestKudu kudu = TestKudu.start(1)) {
            KuduCluster.at(kudu.masters()).createIfAbsent(newTable);
            KuduCluster impatient = KuduCluster.at(kudu.masters()).withTimeout(Duration.ofSeconds(1));
            kudu.master().pause();
            CompletableFuture<List<Change>> read =
                    CompletableFuture.supplyAsync(() -> reader(impatient).read(Message.of("I|" + table + "|1")));
            for (int timeouts = 0; timeouts < 2; timeouts++) {
                assertThatThrownBy(() -> impatient.schemas().schemaOf(table)).isInstanceOf(UncheckedIOException.class);
            }
            kudu.master().resume();
            assertThat(read.get()).hasSize(1);
        }
    }
}
