package dev.sluice.bench;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Times how long a quiet stream's records take from the sink to a consumer. */
final class RouterLatencyTrial {
    private static final int WARM_UP = 30;
    private static final int RECORDS = 150;

    private RouterLatencyTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            TestKafka kafka = TestKafka.at(trial.text("servers"));
            List<String> topics = RouterTrial.createTopics(kafka, 3);
            TestInput<String> input = new TestInput<>();
            StreamExecutionEnvironment env = LocalFlink.environment(1);
            input.in(env, Types.STRING)
                    .map(prefix -> prefix + System.nanoTime(), Types.STRING)
                    .sinkTo(RouterTrial.sink(trial.contender(), env, kafka.servers(), topics));
            JobClient job = env.executeAsync();
            List<Double> millis = new ArrayList<>();
            try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(
                    Map.<String, Object>of("bootstrap.servers", kafka.servers(), "auto.offset.reset", "earliest"),
                    new StringDeserializer(),
                    new StringDeserializer())) {
                consumer.assign(List.of(new TopicPartition(topics.get(0), 0)));
                String prefix = RouterTrial.prefix(0);
                while (millis.size() < WARM_UP + RECORDS) {
                    input.add(prefix);
                    consumer.poll(Duration.ofSeconds(30))
                            .forEach(record -> millis.add(1e3
                                    * Trial.secondsSince(
                                            Long.parseLong(record.value().substring(prefix.length())))));
                }
            }
            LocalFlink.cancel(job);
            Trial.reportPercentiles("ms until visible", millis.subList(WARM_UP, millis.size()));
        });
    }
}
