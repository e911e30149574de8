package dev.sluice.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestMetrics;
import java.util.List;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
abstract class RouterTestBase {
    final TestMetrics metrics = new TestMetrics();
    TestKafka kafka;
    String main;
    String other;

    @BeforeEach
    void use(TestKafka servers) {
        kafka = servers;
        main = kafka.newTopic("main", 1);
        other = kafka.newTopic("other", 1);
    }

    KafkaRouter<String> router() {
        return KafkaRouter.forStrings(kafka.servers());
    }

    void send(KafkaRouter<String> router, String... records) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1, metrics.setting());
        env.fromData(records).sinkTo(router.build());
        env.execute();
    }

    void fanOut(KafkaRouter<String> router, String... records) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        router.sinkTo(env.fromData(records));
        env.execute();
    }

    List<String> values(String topic) {
        return kafka.read(topic).stream().map(ConsumerRecord::value).toList();
    }

    static String header(ConsumerRecord<?, ?> record, String name) {
        return new String(record.headers().lastHeader(name).value(), UTF_8);
    }

    String topicWith(String setting, String value) throws Exception {
        String topic = Names.unique("special");
        kafka.createTopics(List.of(new NewTopic(topic, 1, (short) 1).configs(Map.of(setting, value))));
        return topic;
    }
}
