package dev.sluice.bench;

import dev.sluice.dimension.Placement;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The dimension cache beside Flink's two lookup caches, which the official connector fills. */
final class CacheSuite {
    private static final Duration QUIET = Duration.ofSeconds(7);
    private static final Duration IDLE_CPU = QUIET.dividedBy(10);
    private static final int SMALL = 10_000;
    private static final int LARGE = 1_000_000;
    private static final int HUGE = 10_000_000;

    private CacheSuite() {}

    /** A table that is read is mostly at rest on disk. One that is still being flushed would favour whoever runs last. */
    static TestKudu startKudu() {
        return TestKudu.start(1, "--flush_threshold_secs=5", "--flush_threshold_mb=16");
    }

    /** Creates the table, and reads it once, since the first scan finds Kudu's block cache empty and is a quarter slower. */
    static String settled(TestKudu kudu, CacheData data) throws Exception {
        String table = data.create(kudu);
        awaitIdle(kudu.tabletServers().get(0));
        LookupTrial.scan(kudu.masters(), table, data, false);
        return table;
    }

    /** Waits out the flushes and compactions that follow a load. */
    private static void awaitIdle(ServerProcess server) throws InterruptedException {
        ProcessHandle process = ProcessHandle.of(server.pid()).orElseThrow();
        Duration before;
        do {
            before = cpuOf(process);
            Thread.sleep(QUIET.toMillis());
        } while (cpuOf(process).minus(before).compareTo(IDLE_CPU) > 0);
    }

    private static Duration cpuOf(ProcessHandle process) {
        return process.info().totalCpuDuration().orElseThrow();
    }

    static void run(Session session) throws Exception {
        try (TestKudu kudu = startKudu()) {
            for (int rows : new int[] {SMALL, LARGE}) {
                for (boolean textKeys : new boolean[] {false, true}) {
                    measure(
                            session,
                            kudu,
                            new CacheData(session.seed, rows, textKeys),
                            session.runs,
                            rows == LARGE && !textKeys);
                }
            }
            measure(session, kudu, new CacheData(session.seed, HUGE, false), 1, false);
        }
        Results results = session.results;
        List<String> large = List.of(LARGE + "-long", LARGE + "-string");
        List<String> all = List.of(SMALL + "-long", SMALL + "-string", LARGE + "-long", LARGE + "-string");
        results.ratio("cache-lookup-vs-flink", large, "lookups/s", "sluice", "flink-partial", "flink-full");
        results.addWorst(
                "cache-memory-vs-flink",
                large,
                scenario -> Math.min(
                                results.median(scenario, "flink-partial", "bytes/row"),
                                results.median(scenario, "flink-full", "bytes/row"))
                        / results.median(scenario, "sluice", "bytes/row"));
        results.ratio("cache-load-vs-scan", all, "loaded rows/s", "sluice", "bare-scan");
        results.addWorst(
                "cache-rate-during-refresh",
                large,
                scenario -> results.median(scenario, "sluice-refresh", "joins/s in refresh")
                        / results.median(scenario, "sluice-refresh", "joins/s steady"));
    }

    private static void measure(Session session, TestKudu kudu, CacheData data, int runs, boolean wholeJobs)
            throws Exception {
        String scenario = data.rows() + (data.textKeys() ? "-string" : "-long");
        if (!session.wants(scenario, "sluice")) {
            return;
        }
        String table = settled(kudu, data);
        Map<String, Object> parameters =
                Map.of("masters", kudu.masters(), "table", table, "rows", data.rows(), "textKeys", data.textKeys());
        for (int run = 0; run < runs; run++) {
            for (String contender : data.rows() == HUGE
                    ? List.of("sluice")
                    : List.of("sluice", "flink-partial", "flink-full", "hash-map", "bare-scan")) {
                session.run(scenario, contender, Session.FLINK_1, "6g", LookupTrial.class, parameters);
            }
        }
        for (int run = 0; run < runs && data.rows() == LARGE; run++) {
            session.run(scenario, "sluice-refresh", Session.FLINK_1, "6g", RefreshTrial.class, parameters);
        }
        for (Placement placement : wholeJobs ? Placement.values() : new Placement[0]) {
            session.run(
                    scenario,
                    "sluice-job-" + placement.name().toLowerCase(Locale.ROOT),
                    Session.FLINK_1,
                    "6g",
                    JoinJobTrial.class,
                    parameters);
        }
        kudu.client().deleteTable(table);
    }
}
