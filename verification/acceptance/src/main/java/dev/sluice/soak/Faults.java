package dev.sluice.soak;

import com.google.common.collect.Multiset;
import com.google.common.collect.TreeMultiset;
import dev.sluice.testkit.ServerProcess;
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

/** Injects one fault at a time and undoes it. The kinds are dealt like cards, so each comes in every round. */
final class Faults {
    private record Kind(String name, ThrowingRunnable<Exception> action) {}

    private final Random random;
    private final List<Kind> kinds = new ArrayList<>();
    private final Multiset<String> done = TreeMultiset.create();

    Faults(Random random) {
        this.random = random;
    }

    void add(String name, ThrowingRunnable<Exception> action) {
        add(name, 1, action);
    }

    void add(String name, int cards, ThrowingRunnable<Exception> action) {
        kinds.addAll(Collections.nCopies(cards, new Kind(name, action)));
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

    /** Adds a kill and a pause, each of 3 to 12 s. */
    void addOutagesOf(String server, Supplier<ServerProcess> toKill, Supplier<ServerProcess> toPause) {
        add("kill " + server, () -> outage(toKill.get(), ServerProcess::kill, ServerProcess::restart));
        add("pause " + server, () -> outage(toPause.get(), ServerProcess::pause, ServerProcess::resume));
    }

    private void outage(ServerProcess server, Consumer<ServerProcess> begin, Consumer<ServerProcess> end)
            throws InterruptedException {
        begin.accept(server);
        Thread.sleep(random.nextInt(3000, 12_000));
        end.accept(server);
    }

    /** Adds a column that no job knows, renames it the next time, and drops it the time after. */
    static void alter(TestKudu kudu, String table) throws KuduException {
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

    ServerProcess any(List<ServerProcess> servers) {
        return servers.get(random.nextInt(servers.size()));
    }
}
