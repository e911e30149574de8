package dev.sluice.bench;

import dev.sluice.testkit.TestKudu;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The same SQL on Flink 1.20, through Sluice and through the official connector. */
final class SqlSuite {
    private static final int DIMENSION_ROWS = 100_000;
    private static final List<Integer> SCANNED_ROWS = List.of(200_000, 1_000_000);

    private SqlSuite() {}

    static void run(Session session) throws Exception {
        List<String> scans = new ArrayList<>();
        try (TestKudu kudu = CacheSuite.startKudu()) {
            for (int rows : SCANNED_ROWS) {
                for (String mode : List.of("batch", "streaming")) {
                    scans.add("scan-" + rows + "-" + mode);
                }
                read(
                        session,
                        kudu,
                        rows,
                        scans.subList(scans.size() - 2, scans.size()),
                        List.of("sluice", "official", "bare-scan"));
            }
            read(session, kudu, DIMENSION_ROWS, List.of("lookup-join"), List.of("sluice", "official"));
        }
        try (TestKudu kudu = TestKudu.start(1)) {
            for (int run = 0; run < session.runs; run++) {
                for (String contender : List.of("sluice-sql", "official-sql-default", "official-sql-tuned")) {
                    SinkSuite.trial(session, kudu, "narrow-skewed", contender, SinkSuite.SECONDS_PER_TRIAL);
                }
            }
        }
        session.results.ratio(
                "sql-upsert-skewed",
                List.of("narrow-skewed"),
                "rows/s",
                "sluice-sql",
                "official-sql-default",
                "official-sql-tuned");
        session.results.ratio("sql-lookup-join", List.of("lookup-join"), "rows/s", "sluice", "official");
        session.results.ratio("sql-scan", scans, "rows/s", "sluice", "official");
        session.results.ratio("sql-scan-vs-bare", scans, "rows/s", "sluice", "bare-scan");
    }

    private static void read(Session session, TestKudu kudu, int rows, List<String> scenarios, List<String> contenders)
            throws Exception {
        if (scenarios.stream().noneMatch(scenario -> session.wants(scenario, "sluice"))) {
            return;
        }
        String table = CacheSuite.settled(kudu, new CacheData(session.seed, rows, false));
        for (int run = 0; run < session.runs; run++) {
            for (String scenario : scenarios) {
                for (String contender : contenders) {
                    session.run(
                            scenario,
                            contender,
                            Session.flink1For(contender),
                            "2g",
                            SqlReadTrial.class,
                            Map.of(
                                    "masters",
                                    kudu.masters(),
                                    "table",
                                    table,
                                    "rows",
                                    rows,
                                    "textKeys",
                                    false,
                                    "scenario",
                                    scenario));
                }
            }
        }
        kudu.client().deleteTable(table);
    }
}
