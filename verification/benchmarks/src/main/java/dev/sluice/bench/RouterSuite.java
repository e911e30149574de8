package dev.sluice.bench;

import dev.sluice.testkit.TestKafka;
import java.util.List;
import java.util.Map;

/** Whole Flink 2.2 jobs that write to one broker: the router beside the stock sink with a topic selector. */
final class RouterSuite {
    private static final List<String> FEW = List.of("3-topics-100-bytes", "3-topics-2048-bytes");
    private static final List<String> MANY = List.of("200-topics-100-bytes", "200-topics-2048-bytes");

    private RouterSuite() {}

    static void run(Session session) throws Exception {
        for (int run = 0; run < session.runs; run++) {
            // A broker for each run, which drops the topics of a trial at once, keeps the disk from filling.
            try (TestKafka kafka = TestKafka.start("log.segment.delete.delay.ms=0")) {
                for (int bytes : new int[] {100, 2048}) {
                    for (String contender : List.of("sluice", "stock-default", "stock-tuned")) {
                        trial(session, kafka, 3, bytes, contender);
                    }
                    for (String contender : List.of("sluice", "stock-default")) {
                        trial(session, kafka, 200, bytes, contender);
                    }
                }
                if (run == 0) {
                    trial(session, kafka, 3, 100, "sluice-exactly-once");
                    trial(session, kafka, 3, 100, "sluice-100-rules");
                    for (String contender : List.of("sluice", "stock-default")) {
                        session.run(
                                "quiet",
                                contender,
                                Session.FLINK_2,
                                "1g",
                                RouterLatencyTrial.class,
                                Map.of("servers", kafka.servers()));
                    }
                }
            }
        }
        session.results.ratio("router-vs-default", FEW, "records/s", "sluice", "stock-default");
        session.results.ratio("router-vs-tuned", FEW, "records/s", "sluice", "stock-tuned");
        session.results.ratio("router-many-topics-vs-default", MANY, "records/s", "sluice", "stock-default");
    }

    private static void trial(Session session, TestKafka kafka, int topics, int bytes, String contender)
            throws Exception {
        session.run(
                topics + "-topics-" + bytes + "-bytes",
                contender,
                Session.FLINK_2,
                "1g",
                RouterTrial.class,
                Map.of("servers", kafka.servers(), "topics", topics, "bytes", bytes));
    }
}
