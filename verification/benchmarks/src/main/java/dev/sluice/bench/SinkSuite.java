package dev.sluice.bench;

import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.Map;

/** Whole Flink 1.20 jobs that write to one Kudu: Sluice beside the official connector. */
final class SinkSuite {
    static final int SECONDS_PER_TRIAL = 10;

    private SinkSuite() {}

    static void run(Session session) throws Exception {
        try (TestKudu kudu = TestKudu.namedOrStarted()) {
            for (int run = 0; run < session.runs; run++) {
                for (String scenario : List.of("narrow-skewed", "wide-skewed", "narrow-unique", "wide-unique")) {
                    for (String contender : List.of("sluice", "official-default", "official-tuned")) {
                        trial(session, kudu, scenario, contender, SECONDS_PER_TRIAL);
                    }
                    if (scenario.endsWith("unique")) {
                        trial(session, kudu, scenario, "bare-client", SECONDS_PER_TRIAL);
                    }
                }
            }
            for (String inputType : List.of("sluice-changes", "sluice-records", "sluice-mapper")) {
                trial(session, kudu, "narrow-skewed", inputType, SECONDS_PER_TRIAL);
            }
            for (String contender : List.of("sluice", "official-default")) {
                session.run(
                        "quiet",
                        contender,
                        Session.FLINK_1,
                        "256m",
                        VisibilityTrial.class,
                        Map.of("masters", kudu.masters()));
            }
            trial(session, kudu, "wide-unique-256m", "sluice", SECONDS_PER_TRIAL);
            // A short trial's rows include those buffered at its end, so ten times as many take longer than ten times.
            trial(session, kudu, "wide-unique-256m-ten-times", "sluice", 14 * SECONDS_PER_TRIAL);
        }
        for (String keys : List.of("skewed", "unique")) {
            for (String peer : List.of("default", "tuned")) {
                session.results.ratio(
                        "sink-" + keys + "-vs-" + peer,
                        List.of("narrow-" + keys, "wide-" + keys),
                        "rows/s",
                        "sluice",
                        "official-" + peer);
            }
        }
    }

    static void trial(Session session, TestKudu kudu, String scenario, String contender, int seconds) throws Exception {
        session.run(
                scenario,
                contender,
                contender.contains("sql") ? Session.flink1For(contender) : Session.FLINK_1,
                scenario.contains("256m") ? "256m" : "2g",
                SinkTrial.class,
                Map.of(
                        "masters",
                        kudu.masters(),
                        "columns",
                        scenario.startsWith("wide") ? 100 : 8,
                        "skewed",
                        scenario.contains("skewed"),
                        "seconds",
                        seconds));
    }
}
