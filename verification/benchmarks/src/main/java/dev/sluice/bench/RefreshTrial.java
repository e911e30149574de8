package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.testkit.TestKudu;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.SessionConfiguration;
import org.apache.kudu.client.Update;

/** Compares the rate of look-ups while a diff scan brings in 0.1% of the rows with the rate between refreshes. */
final class RefreshTrial {
    private static final int REFRESHES = 3;

    private RefreshTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            CacheData data = CacheData.of(trial);
            Prober prober = new Prober(data);
            KuduClient client = TestKudu.at(trial.text("masters")).client();
            KuduTable table = client.openTable(trial.text("table"));
            Lookups.Loaded cache =
                    Lookups.sluice(KuduDimension.of(KuduCluster.at(trial.text("masters")), table.getName())
                            .refreshEvery(Duration.ofSeconds(9))
                            .incrementalByDiffScan()
                            .build());
            Thread loader = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith("sluice-dimension-"))
                    .findFirst()
                    .orElseThrow();
            Phase steady = new Phase();
            Phase refreshing = new Phase();
            for (int round = 0; round <= REFRESHES; round++) {
                if (round == 1) {
                    // The first was a warm-up.
                    steady = new Phase();
                    refreshing = new Phase();
                }
                update(client, table, data);
                // The steady phase must start between two refreshes.
                new Phase().runWhile(prober, cache, () -> !isAsleep(loader));
                prober.ratePerSecond(cache, 0.5);
                steady.runWhile(prober, cache, () -> isAsleep(loader));
                refreshing.runWhile(prober, cache, () -> !isAsleep(loader));
            }
            checkState(steady.seconds > 0, "Kudu refreshes too slowly to leave a pause; run on a quieter machine");
            Trial.report("joins/s steady", steady.lookups / steady.seconds);
            Trial.report("joins/s in refresh", refreshing.lookups / refreshing.seconds);
            Trial.report("core share in refresh", refreshing.cpuSeconds / refreshing.seconds);
            Trial.report("JVM's other cores", (refreshing.jvmSeconds - refreshing.cpuSeconds) / refreshing.seconds);
            Trial.report("seconds per refresh", refreshing.seconds / REFRESHES);
        });
    }

    /** The loading thread sleeps only between refreshes. Its state is cheap to ask, and its stack is needed only now and then. */
    private static boolean isAsleep(Thread loader) {
        return loader.getState() == Thread.State.TIMED_WAITING
                && Arrays.stream(loader.getStackTrace())
                        .anyMatch(frame -> frame.getMethodName().equals("pause"));
    }

    private static void update(KuduClient client, KuduTable table, CacheData data) throws KuduException {
        KuduSession session = client.newSession();
        session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
        session.setMutationBufferSpace(data.rows());
        for (int i = 0; i < data.rows() / 1000; i++) {
            Update update = table.newUpdate();
            update.getRow().addObject("id", data.key(data.probe(System.nanoTime())));
            update.getRow().addLong("visits", System.nanoTime());
            session.apply(update);
        }
        checkState(session.close().stream().noneMatch(OperationResponse::hasRowError), "Kudu refused an update");
    }

    private static final class Phase {
        private static final double SECONDS_BETWEEN_CHECKS = 0.02;
        private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

        double lookups;
        double seconds;
        double cpuSeconds;
        double jvmSeconds;

        void runWhile(Prober prober, Lookups.Loaded cache, BooleanSupplier lasts) {
            long jvmStart = Trial.cpuNanos();
            while (lasts.getAsBoolean()) {
                long start = System.nanoTime();
                long cpuStart = THREADS.getCurrentThreadCpuTime();
                double rate = prober.ratePerSecond(cache, SECONDS_BETWEEN_CHECKS);
                double elapsed = Trial.secondsSince(start);
                lookups += rate * elapsed;
                seconds += elapsed;
                cpuSeconds += (THREADS.getCurrentThreadCpuTime() - cpuStart) / 1e9;
            }
            jvmSeconds += (Trial.cpuNanos() - jvmStart) / 1e9;
        }
    }
}
