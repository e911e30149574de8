package dev.sluice.bench;

import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.Map;

/** Whole jobs from Kafka to Kudu on Flink 1.20, with checkpoints, beside what people run today. */
final class JobsSuite {
    private static final int LINES = 600_000;

    private JobsSuite() {}

    static void run(Session session) throws Exception {
        try (TestKafka kafka = TestKafka.start();
                TestKudu kudu = TestKudu.start(1)) {
            for (int run = 0; run < session.runs; run++) {
                // Each contender gets the start of one series of lines, and enough of it to run for about ten seconds.
                for (var trial : List.of(
                        new Case("cdc-skewed", "sluice", 4 * LINES),
                        new Case("cdc-skewed", "official-tuned", LINES),
                        new Case("cdc-skewed", "row-flush", LINES / 100),
                        new Case("cdc-unique", "sluice", LINES),
                        new Case("cdc-unique", "official-tuned", LINES),
                        new Case("enrich", "sluice", LINES),
                        new Case("enrich", "official-tuned", LINES))) {
                    session.run(
                            trial.scenario(),
                            trial.contender(),
                            Session.flink1For(trial.contender()),
                            "2g",
                            trial.scenario().equals("enrich") ? EnrichTrial.class : CdcTrial.class,
                            Map.of(
                                    "servers",
                                    kafka.servers(),
                                    "masters",
                                    kudu.masters(),
                                    "lines",
                                    trial.lines(),
                                    "skewed",
                                    trial.scenario().endsWith("skewed")));
                }
            }
        }
        session.results.ratio("jobs-cdc-vs-official", List.of("cdc-skewed"), "rows/s", "sluice", "official-tuned");
        session.results.ratio("jobs-cdc-vs-row-flush", List.of("cdc-skewed"), "rows/s", "sluice", "row-flush");
        session.results.ratio(
                "jobs-cdc-unique-vs-official", List.of("cdc-unique"), "rows/s", "sluice", "official-tuned");
        session.results.ratio("jobs-enrich-vs-official", List.of("enrich"), "rows/s", "sluice", "official-tuned");
    }

    private record Case(String scenario, String contender, int lines) {}
}
