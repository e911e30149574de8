package dev.sluice.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.Origin;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LocalFlink.EVERY_FLINK)
class UnsendableTest extends RouterTestBase {
    private static String fail() {
        throw new BadInputException("broken");
    }

    private static byte[] bytes(String text) {
        return text.equals("throws") ? fail().getBytes(UTF_8) : text.equals("null") ? null : text.getBytes(UTF_8);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(
            delimiter = '|',
            value = {
                "no rule|no rule matches it",
                "selector throws|cannot be sent: broken",
                "serializer throws|cannot be sent: broken",
                "serializer gives null|its serializer returned null",
                "null topic|its topic is null",
                "illegal topic|is not a topic's name",
                "not allowed|is not on the allow-list",
                "past the cap|would pass the cap of 1 distinct topics",
                "missing topic|does not exist",
                "oversized|bytes, and topic",
                "keyless for a compacted topic|is compacted",
                "negative timestamp|its timestamp is 1969",
                "future timestamp|message.timestamp.after.max.ms"
            })
    void goesToTheDeadLetterTopicBetweenGoodRecords(String kind, String cause) throws Exception {
        String good = main;
        String second = other;
        String compacted = kind.startsWith("keyless") ? topicWith("cleanup.policy", "compact") : "";
        String bad = switch (kind) {
            case "serializer throws" -> "throws";
            case "serializer gives null" -> "null";
            case "oversized" -> "x".repeat(2 << 20);
            default -> "bad";
        };
        KafkaRouter<String> router = KafkaRouter.forType(kafka.servers(), UnsendableTest::bytes);
        switch (kind) {
            case "no rule" -> router.route(Rule.startsWith("good"), good);
            case "selector throws" -> router.topicFrom(text -> text.equals("bad") ? fail() : good);
            case "null topic" -> router.topicFrom(text -> text.equals("bad") ? null : good);
            case "illegal topic" -> router.topicFrom(text -> text.equals("bad") ? "a b" : good);
            case "not allowed" ->
                router.topicFrom(text -> text.equals("bad") ? second : good).allowTopics(List.of(good));
            case "past the cap" ->
                router.topicFrom(text -> text.equals("bad") ? second : good).maxTopics(1);
            case "missing topic" -> router.topicFrom(text -> text.equals("bad") ? good + "-missing" : good);
            case "keyless for a compacted topic" ->
                router.route(Rule.startsWith("bad"), compacted).otherwise(good);
            case "negative timestamp" ->
                router.topic(good)
                        .timestamp(text -> text.equals("bad") ? Instant.EPOCH.minusSeconds(1) : Instant.now());
            case "future timestamp" ->
                router.topic(good).timestamp(text -> Instant.now().plusSeconds(text.equals("bad") ? 7200 : 0));
            default -> router.topic(good);
        }
        String dead = kafka.newTopic("dead", 1);
        send(router.deadLetters(DeadLetterTopic.at(kafka.servers(), dead)), "good 1", bad, "good 2");

        assertThat(values(good)).containsExactly("good 1", "good 2");
        assertThat(letters(dead)).singleElement().satisfies(letter -> {
            assertThat(letter.reason()).contains("The record '" + bad.substring(0, 3), cause);
            assertThat(letter.inputText()).isEqualTo(bad);
        });
        assertThat(kafka.admin().listTopics().names().get()).doesNotContain(good + "-missing");
    }

    private List<DeadLetter> letters(String topic) throws IOException {
        List<DeadLetter> letters = new ArrayList<>();
        for (ConsumerRecord<String, byte[]> record : kafka.read(topic, new ByteArrayDeserializer())) {
            letters.add(DeadLetterTopic.read(record));
        }
        return letters;
    }

    private static byte[] outage() {
        throw new UncheckedIOException(new IOException("the registry is down"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"serializer", "rule"})
    void aFailureThatIsNotTheRecordsFaultMakesNoDeadLetter(String part) {
        KafkaRouter<String> router = part.equals("rule")
                ? router().route(text -> outage().length > 0, main)
                : KafkaRouter.<String>forType(kafka.servers(), text -> outage()).topic(main);

        assertThatThrownBy(() -> fanOut(router.deadLetters(DeadLetterTopic.at(kafka.servers(), other)), "good"))
                .hasStackTraceContaining("the registry is down")
                .hasStackTraceContaining("'good'");
        assertThat(values(other)).isEmpty();
    }

    @Test
    void aTopicThatStampsRecordsItselfTakesAnyTimestamp() throws Exception {
        String stamping = topicWith("message.timestamp.type", "LogAppendTime");

        send(router().topic(stamping).timestamp(text -> Instant.now().plusSeconds(7200)), "ahead");

        assertThat(values(stamping)).containsExactly("ahead");
    }

    @Test
    @Tag("slow")
    void onlyTheFirstHundredTopicsGetMetricsOfTheirOwn() throws Exception {
        List<String> topics =
                IntStream.range(0, 103).mapToObj(i -> main + "-" + i).toList();
        kafka.createTopics(
                topics.stream().map(topic -> new NewTopic(topic, 1, (short) 1)).toList());

        send(router().topicFrom(text -> text), topics.toArray(String[]::new));

        assertThat(metrics.sum("records")).isEqualTo(100);
        assertThat(metrics.sum("recordsToOtherTopics")).isEqualTo(3);
    }

    @Test
    void failsTheJobByDefault() {
        assertThatThrownBy(() -> send(router().topicFrom(text -> text), main, "absent"))
                .hasStackTraceContaining("The record 'absent' cannot be sent: topic 'absent' does not exist");
    }

    @Test
    void aDeadLetterIsNeverCutShort() throws Exception {
        String noise = new Random(1)
                .ints(2 << 20, '!', '~')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        assertThatThrownBy(() ->
                        send(router().topic(main).deadLetters(DeadLetterTopic.at(kafka.servers(), other)), noise))
                .hasStackTraceContaining("Its dead letter cannot be sent either");
        String roomy = Names.unique("dead");
        send(
                router().topic(main)
                        .deadLetters(DeadLetterTopic.at(kafka.servers(), roomy))
                        .createMissingTopics(1, 1),
                noise);
        assertThat(values(roomy)).containsExactly(noise);
    }

    @Test
    void batchesFitATopicWithASmallLimit() throws Exception {
        String small = topicWith("max.message.bytes", "2000");
        send(router().topic(small), Collections.nCopies(200, "x".repeat(500)).toArray(String[]::new));
        assertThat(values(small)).hasSize(200);
    }

    @Test
    void aMillionDistinctNamesLeaveFewTopicsAndMetrics() {
        TopicPolicy policy = new TopicPolicy(Set.of(), false, 1000, null, null);
        ProducerSettings producer = new ProducerSettings(kafka.servers());
        AtomicInteger groups = new AtomicInteger();
        OpenTopics topics = new OpenTopics(
                policy,
                producer.tunedFor(policy.checkDeclared(producer.given()), true),
                new UnregisteredMetricsGroup() {
                    @Override
                    public MetricGroup addGroup(String key, String value) {
                        groups.incrementAndGet();
                        return this;
                    }
                });
        int refused = 0;
        for (int i = 0; i < 1_000_000; i++) {
            try {
                topics.get(i % 100_000 == 0 ? main : "name-" + i).records().inc();
            } catch (BadInputException e) {
                refused++;
            }
        }
        assertThat(refused).isEqualTo(999_990);
        assertThat(groups).hasValue(1);
        assertThat(topics)
                .extracting("open")
                .asInstanceOf(InstanceOfAssertFactories.MAP)
                .hasSize(1);
    }

    @Test
    void theDestinationKeepsALetterInItsStoredForm() throws Exception {
        DeadLetter letter =
                new DeadLetter("cdc-parser", "why", Origin.kafka("t", 1, 2).atLine(3), new byte[] {-1}, Instant.EPOCH);
        try (DeadLetterDestination.Writer writer =
                DeadLetterTopic.at(kafka.servers(), main).open()) {
            writer.write(letter);
            writer.flush();
        }
        assertThat(letters(main)).containsExactly(letter);
        assertThat(kafka.read(main).get(0).headers())
                .map(header -> header.key() + "=" + new String(header.value(), UTF_8))
                .containsExactly(
                        "sluice.version=1",
                        "sluice.time=1970-01-01T00:00:00Z",
                        "sluice.stage=cdc-parser",
                        "sluice.reason=why",
                        "sluice.source=t",
                        "sluice.partition=1",
                        "sluice.offset=2",
                        "sluice.line=3");
    }
}
