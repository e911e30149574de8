package dev.sluice.soak;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Iterables;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestMetrics;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** {@code sluice soak --only=sink}: the sink alone, as fast as Kudu takes its changes, under a fault every few seconds. */
final class Storm {
    private static final Duration FAULT_EVERY = Duration.ofSeconds(5);
    private static final Duration TIMEOUT = Duration.ofSeconds(2);
    private static final Duration LOCATION_CACHE = Duration.ofSeconds(4);
    private static final Duration RECOVERY = Duration.ofSeconds(4);
    private static final Duration CATCH_UP = Duration.ofMinutes(5);
    private static final Duration SETTLING = Duration.ofSeconds(6);

    private static final List<String> MASTER_FLAGS = List.of("--table_locations_ttl_ms=" + LOCATION_CACHE.toMillis());

    /** Frequent flushes and small logs let a killed server come back within seconds, however long the storm has run. */
    private static final List<String> TABLET_SERVER_FLAGS = List.of(
            "--flush_threshold_secs=20",
            "--flush_upper_bound_ms=40000",
            "--log_segment_size_mb=1",
            "--tablet_history_max_age_sec=120");

    private final Random random;
    private final long seed;

    Storm(long seed) {
        this.seed = seed;
        random = new Random(seed);
    }

    /** Injects this many faults, and reports to the verdict. */
    void run(int faultCount, Verdict verdict) throws Exception {
        System.err.println("Starting Kudu with three tablet servers ...");
        try (TestKudu kudu = TestKudu.start(3, withoutTls(MASTER_FLAGS), withoutTls(TABLET_SERVER_FLAGS))) {
            KuduCluster cluster = KuduCluster.at(kudu.masters());
            TableSchema table = cluster.createIfAbsent(
                    NewTable.of(TableSchema.parse("storm", StormFeed.COLUMNS)).hashPartitions(3));
            StormSource source = new StormSource(new StormFeed(seed, table));
            StormSource.Control control = source.control();
            TestMetrics metrics = new TestMetrics();
            JobClient job = submit(source, cluster.withTimeout(TIMEOUT), metrics);
            try (StormWatch watch = new StormWatch(cluster.withTimeout(TIMEOUT), control)) {
                LocalFlink.awaitWhileRunning(job, "writing has begun", () -> metrics.sum("batches") > 0);
                Faults faults = faults(kudu, control);
                Stopwatch elapsed = Stopwatch.createStarted();
                for (int i = 0; i < faultCount && !job.getJobExecutionResult().isDone(); i++) {
                    awaitProgress(metrics);
                    Thread.sleep(Math.max(
                            0,
                            FAULT_EVERY.multipliedBy(i).minus(elapsed.elapsed()).toMillis()));
                    System.err.printf(
                            "%4d s  %,11d changes  %s%n",
                            elapsed.elapsed().toSeconds(), control.furthest, faults.injectNext());
                }

                control.ending = true;
                job.getJobExecutionResult().get(CATCH_UP.toSeconds(), SECONDS);
                Thread.sleep(SETTLING.toMillis());
                System.out.printf(
                        "faults: %d %s%nchanges: %,d in %,d batches, with %,d retries%n",
                        faults.done().size(),
                        faults.done(),
                        control.furthest,
                        metrics.sum("batches"),
                        metrics.sum("retries"));
                judge(kudu, control, watch, verdict);
            } finally {
                LocalFlink.cancel(job);
            }
        }
    }

    /** Without TLS a new client connects sooner, which gives it its best chance to overtake an old request. */
    private static List<String> withoutTls(List<String> flags) {
        return Stream.concat(flags.stream(), Stream.of("--rpc_encryption=disabled", "--rpc_authentication=disabled"))
                .toList();
    }

    /** A fault tests most while requests are in flight. The wait is short, so some faults still find the cluster recovering. */
    private static void awaitProgress(TestMetrics metrics) {
        long batches = metrics.sum("batches");
        Stopwatch waited = Stopwatch.createStarted();
        Await.until(
                "the sink has moved on",
                () -> metrics.sum("batches") > batches + 2 || waited.elapsed().compareTo(RECOVERY) > 0);
    }

    static int faultsIn(Duration length) {
        return (int) length.dividedBy(FAULT_EVERY);
    }

    /** Small batches leave most keys alone for seconds, so an old write that comes back stays in sight. */
    private static JobClient submit(StormSource source, KuduCluster cluster, TestMetrics metrics) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(
                2,
                metrics.setting(),
                "execution.checkpointing.interval=1 s",
                "restart-strategy.type=fixed-delay",
                "restart-strategy.fixed-delay.attempts=" + Integer.MAX_VALUE);
        env.fromSource(
                        source,
                        WatermarkStrategy.noWatermarks(),
                        "Storm",
                        SluiceTypes.changes(source.control().feed.table()))
                .setParallelism(1)
                .sinkTo(KuduSink.forChanges(cluster).maxBatchRows(300).build());
        return env.executeAsync();
    }

    private Faults faults(TestKudu kudu, StormSource.Control source) {
        Faults faults = new Faults(random);
        Supplier<ServerProcess> anyServer = () -> faults.any(kudu.tabletServers());
        // The brief faults come more often, so that the long ones leave time for the pace of one every 5 s.
        Duration pastCache = TIMEOUT.plus(LOCATION_CACHE);
        faults.add(
                "pause within the timeout",
                3,
                () -> pause(anyServer.get(), Duration.ZERO, TIMEOUT).resume());
        faults.add(
                "pause past the timeout",
                2,
                () -> pause(anyServer.get(), TIMEOUT, LOCATION_CACHE).resume());
        faults.add(
                "pause past the location cache",
                () -> pause(anyServer.get(), pastCache, pastCache.multipliedBy(2))
                        .resume());
        faults.add(
                "kill a paused server",
                () -> pause(anyServer.get(), TIMEOUT, pastCache.plus(TIMEOUT)).restart());
        // A server reads the limit only when it starts, and so keeps it until it is killed.
        faults.add("throttle a server", () -> anyServer.get().restartWith("--tablet_throttler_rpc_per_sec=10"));
        faults.add("restart the master", kudu.master()::restart);
        faults.add("fail a task", 2, source.failuresAsked::incrementAndGet);
        faults.add(
                "alter the table", () -> Faults.alter(kudu, source.feed.table().table()));
        return faults;
    }

    private ServerProcess pause(ServerProcess server, Duration least, Duration most) throws InterruptedException {
        server.pause();
        Thread.sleep(random.nextLong(least.toMillis(), most.toMillis()));
        return server;
    }

    private static void judge(TestKudu kudu, StormSource.Control source, StormWatch watch, Verdict verdict)
            throws ExecutionException, InterruptedException {
        List<String> findings = watch.finish();
        verdict.report(
                findings.isEmpty() && watch.reads() > 0,
                String.format(
                        Locale.ROOT,
                        "rows that went back in %,d reads: %d %s",
                        watch.reads(),
                        findings.size(),
                        Iterables.limit(findings, 3)));
        int restores = source.attempts.get() - 1;
        verdict.report(
                restores <= source.failuresDone.get(),
                "restores: %d, for %d failures asked".formatted(restores, source.failuresDone.get()));
        verdict.compare(
                "rows at the end",
                kudu.rows(source.feed.table().table()).stream()
                        .map(cells -> Arrays.asList(cells.get(0), cells.get(3), cells.get(4), cells.get(5)))
                        .toList(),
                source.feed.rowsAt(source.furthest));
    }
}
