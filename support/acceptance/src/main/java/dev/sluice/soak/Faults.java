package dev.sluice.soak;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestFlink;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduException;

/** Injects one fault at a time and undoes it. The kinds are dealt like cards, so each comes once before any comes again. */
final class Faults {
    private record Kind(String name, ThrowingRunnable<Exception> action) {}

    private final TestKudu kudu;
    private final TestFlink flink;
    private final List<String> tables;
    private final Random random;
    private final List<Kind> kinds = new ArrayList<>();
    private final Multiset<String> done = TreeMultiset.create();

    Faults(TestKafka kafka, TestKudu kudu, TestFlink flink, List<String> tables, long seed) {
        this.kudu = kudu;
        this.flink = flink;
        this.tables = tables;
        random = new Random(seed);
        add("tablet server", () -> any(kudu.tabletServers()), () -> any(kudu.tabletServers()));
        add("master", kudu::master, kudu::master);
        add("broker", kafka::broker, kafka::broker);
        add("TaskManager", () -> flink.taskManagers().get(0), () -> any(flink.taskManagers()));
        kinds.add(new Kind("alter tables", this::alterTables));
    }

    /** Returns the TaskManager that is never killed, so that a leak has time to show. */
    ServerProcess survivor() {
        return flink.taskManagers().get(1);
    }

    String injectNext() throws Exception {
        int place = done.size() % kinds.size();
        if (place == 0) {
            Collections.shuffle(kinds, random);
        }
        Kind kind = kinds.get(place);
        kind.action().run();
        done.add(kind.name());
        return kind.name();
    }

    Multiset<String> done() {
        return done;
    }

    private void add(String server, Supplier<ServerProcess> toKill, Supplier<ServerProcess> toPause) {
        kinds.add(new Kind("kill " + server, () -> outage(toKill.get(), ServerProcess::kill, ServerProcess::restart)));
        kinds.add(
                new Kind("pause " + server, () -> outage(toPause.get(), ServerProcess::pause, ServerProcess::resume)));
    }

    private void outage(ServerProcess server, Consumer<ServerProcess> begin, Consumer<ServerProcess> end)
            throws InterruptedException {
        begin.accept(server);
        Thread.sleep(random.nextInt(3000, 12_000));
        end.accept(server);
    }

    /** Adds a column that no job knows, renames it the next time, and drops it the time after. */
    private void alterTables() throws KuduException {
        for (String table : tables) {
            org.apache.kudu.Schema columns = kudu.client().openTable(table).getSchema();
            // Soon after a master has restarted, Kudu can take minutes to report that an alteration is done.
            AlterTableOptions change = new AlterTableOptions().setWait(false);
            kudu.client()
                    .alterTable(
                            table,
                            columns.hasColumn("spare")
                                    ? change.renameColumn("spare", "renamed")
                                    : columns.hasColumn("renamed")
                                            ? change.dropColumn("renamed")
                                            : change.addNullableColumn("spare", org.apache.kudu.Type.STRING));
        }
    }

    private ServerProcess any(List<ServerProcess> servers) {
        return servers.get(random.nextInt(servers.size()));
    }
}
