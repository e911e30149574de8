package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class RouteTest extends RunTestBase {
    private static final List<Header> HEADERS = List.of(
            new RecordHeader("trace", "a".getBytes(UTF_8)),
            new RecordHeader("trace", "b".getBytes(UTF_8)),
            new RecordHeader("flag", null));

    @Test
    void aMessageKeepsItsHeadersAndTimeAndATombstoneReachesEveryTopic() throws Exception {
        createTopic(name, 1, Map.of());
        String errors = kafka.newTopic("errors", 1);
        String rest = kafka.newTopic("rest", 1);
        long then = System.currentTimeMillis() - 3_600_000;
        kafka.send(Stream.of(
                new ProducerRecord<>(name, 0, then, "k", "error 1", HEADERS), new ProducerRecord<>(name, "k", null)));
        String settings = properties(
                "kafka.topic=" + name,
                "kafka.stop-at-end=true",
                "route.1.prefix=error",
                "route.1.topic=" + errors,
                "route.otherwise=" + rest);

        assertThat(run("run", "route", settings)).isZero();

        assertThat(values(errors)).containsExactly("error 1", null);
        assertThat(values(rest)).containsExactly((String) null);
        ConsumerRecord<String, String> routed = kafka.read(errors).get(0);
        assertThat(routed.headers()).containsExactlyElementsOf(HEADERS);
        assertThat(routed.timestamp()).isEqualTo(then);

        assertThat(run("run", "route", settings, "--kafka.group=" + name, "--output.timestamp=now"))
                .isZero();
        assertThat(kafka.read(errors).get(2).timestamp()).isGreaterThan(then);
    }

    @Test
    void aDeadLetterIsRoutedAgainAsTheMessageThatItWas() throws Exception {
        createTopic(name, 1, Map.of());
        createTopic(
                name + "_small", 1, Map.of("max.message.bytes", "20000", "message.timestamp.before.max.ms", "60000"));
        createTopic(name + "_letters", 1, Map.of("max.message.bytes", "20000"));
        String roomy = kafka.newTopic("roomy", 1);
        String large = "x".repeat(50_000);
        kafka.send(Stream.of(
                new ProducerRecord<>(name, "fits", "y"),
                new ProducerRecord<>(name, 0, "large", large, HEADERS),
                new ProducerRecord<>(name, 0, System.currentTimeMillis() - 3_600_000, "gone", (String) null)));
        String settings = properties("kafka.stop-at-end=true");

        assertThat(run(
                        "run",
                        "route",
                        settings,
                        "--kafka.topic=" + name,
                        "--route.otherwise=" + name + "_small",
                        "--dead-letters.topic=" + name + "_letters"))
                .isZero();
        assertThat(run("run", "route", settings, "--kafka.topic=" + name + "_letters", "--route.otherwise=" + roomy))
                .isZero();

        assertThat(values(roomy)).containsExactly(large, null);
        assertThat(kafka.read(name + "_letters").get(1).headers().lastHeader("sluice.tombstone"))
                .isNotNull();
        assertThat(kafka.read(roomy).get(0).headers()).containsExactlyElementsOf(HEADERS);
    }
}
