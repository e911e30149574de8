package dev.sluice.soak;

import dev.sluice.testkit.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Lines for two topics, exactly once, and lines that no rule matches. */
final class RouteWorkload extends Workload {
    private final Map<String, String> outputs;
    private final List<String> expected = new ArrayList<>();

    RouteWorkload(TestKafka kafka, long seed) {
        super(kafka, "log", 2, seed);
        outputs = Map.of("error", kafka.newTopic("errors", 2), "info", kafka.newTopic("infos", 2));
    }

    @Override
    List<String> job() {
        return List.of(
                "route",
                "--route.1.prefix=error",
                "--route.1.topic=" + outputs.get("error"),
                "--route.2.prefix=info",
                "--route.2.topic=" + outputs.get("info"),
                "--output.guarantee=exactly-once",
                "--output.transactional-id-prefix=" + topic);
    }

    @Override
    List<String> tables() {
        return List.of();
    }

    @Override
    void tick() {
        for (int i = 0; i < 50; i++) {
            String level = random.nextInt(4) == 0 ? "error" : "info";
            String line = level + " " + expected.size();
            send(new ProducerRecord<>(topic, line));
            expected.add(outputs.get(level) + ": " + line);
        }
        maybeSendBad(mark -> mark);
    }

    /** Offsets and transactions commit on the same checkpoint, in either order. */
    @Override
    boolean isVisible() throws Exception {
        return kafka.admin().listTransactions().all().get().stream()
                .allMatch(transaction -> Set.of(
                                TransactionState.EMPTY,
                                TransactionState.COMPLETE_COMMIT,
                                TransactionState.COMPLETE_ABORT)
                        .contains(transaction.state()));
    }

    @Override
    void compare(Verdict verdict, List<String> letters, List<String> badLines) {
        verdict.compare(
                "route records",
                outputs.values().stream()
                        .flatMap(output -> kafka.read(output).stream())
                        .map(record -> record.topic() + ": " + record.value())
                        .toList(),
                expected);
        verdict.compare("route dead letters", letters, badLines);
    }
}
