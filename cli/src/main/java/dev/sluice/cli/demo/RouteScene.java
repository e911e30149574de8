package dev.sluice.cli.demo;

import com.google.common.collect.Iterables;
import dev.sluice.cli.job.RouteProgram;
import dev.sluice.examples.RouteJob;
import dev.sluice.testkit.TestKafka;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Shows {@link RouteJob} with its default rules. */
final class RouteScene {
    private static final int LINES = 30_000;
    private static final List<String> LEVELS = List.of("error", "info", "info", "debug", "warn");

    private RouteScene() {}

    static void play(Stage stage) throws Exception {
        Stage.heading("route: lines sent to topics by how they start");
        TestKafka kafka = stage.servers().kafka();
        String topic = kafka.newTopic("log", 2);
        // The output topics have fixed names, so on a user's own brokers they may hold other runs' lines.
        List<String> lines = IntStream.range(0, LINES)
                .mapToObj(i -> LEVELS.get(i % LEVELS.size()) + " " + topic + " line " + i)
                .toList();
        kafka.send(lines.stream().map(line -> new ProducerRecord<>(topic, line)));

        JobClient job = stage.start(new RouteProgram(), topic, "output.create-topics=true", "kafka.stop-at-end=true");
        job.getJobExecutionResult().get();

        List<String> routed = new ArrayList<>();
        List<List<Object>> summary = new ArrayList<>();
        for (String output : List.of("error_topic", "info_topic", "default_topic")) {
            List<String> found = kafka.read(output).stream()
                    .map(ConsumerRecord::value)
                    .filter(line -> line.contains(topic))
                    .toList();
            found.forEach(line -> routed.add(output + ": " + line));
            summary.add(List.of(output, found.size(), Iterables.getFirst(found, "")));
        }
        Stage.show(List.of("topic", "lines", "first line"), summary);
        Stage.compare(
                "lines",
                routed,
                lines.stream()
                        .map(line -> (line.matches("(error|info).*") ? line.substring(0, line.indexOf(' ')) : "default")
                                + "_topic: " + line)
                        .toList());
    }
}
