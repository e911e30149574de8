package dev.sluice.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Splitter;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.HookContext;
import dev.sluice.core.Origin;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(LocalFlink.EVERY_FLINK)
class RoutingTest extends RouterTestBase {
    @Test
    void theFirstMatchingRuleDecidesWithItsOwnSerializer() throws Exception {
        send(
                router().route(Rule.startsWith("a"), main)
                        .route(
                                Rule.matches("b$"),
                                other,
                                text -> text.toUpperCase(Locale.ROOT).getBytes(UTF_8))
                        .route(Rule.on(String::length, length -> length == 1), other)
                        .otherwise(main),
                "ab",
                "cb",
                "c",
                "cc");
        assertThat(values(main)).containsExactly("ab", "cc");
        assertThat(values(other)).containsExactly("CB", "c");
        assertThat(metrics.sum("records")).isEqualTo(4);
    }

    @Test
    void rulesFromPropertiesFollowTheirNumbersAndMayNameSeveralTopics() throws Exception {
        Properties rules = new Properties();
        rules.putAll(Map.of(
                "route.10.regex",
                "a",
                "route.10.topic",
                other,
                "route.9.prefix",
                "ab",
                "route.9.topic",
                main + ", " + other,
                "route.otherwise",
                main,
                "unrelated",
                ""));
        assertThatThrownBy(() -> router().routes(rules, text -> text).build())
                .hasMessageContaining("call sinkTo(stream)");
        fanOut(router().routes(rules, text -> text), "abc", "ca", "x");
        assertThat(values(main)).containsExactly("abc", "x");
        assertThat(values(other)).containsExactly("abc", "ca");
        rules.put("route.3.prefx", "a");
        assertThatThrownBy(() -> router().routes(rules, text -> text)).hasMessageContaining("'route.3.prefx'");
    }

    private static final class ByWords extends TopicRouter<String> {
        private transient Splitter words;

        @Override
        protected void onOpen(HookContext context) {
            words = Splitter.on(' ').omitEmptyStrings();
        }

        @Override
        protected List<String> topicsOf(String record) {
            return words.splitToList(record);
        }
    }

    @Test
    void everyMatchAndASubclassFanOutOncePerTopic() throws Exception {
        String dead = kafka.newTopic("dead", 1);
        String both = main + " " + other + " " + main;
        fanOut(
                router().route(Rule.startsWith("!"), main)
                        .route(Rule.startsWith("!!"), other, main)
                        .everyMatch()
                        .router(new ByWords())
                        .deadLetters(DeadLetterTopic.at(kafka.servers(), dead)),
                "!!",
                " ",
                both);
        assertThat(values(main)).containsExactly("!!", both).isEqualTo(values(other));
        assertThat(kafka.read(dead))
                .singleElement()
                .satisfies(letter -> assertThat(header(letter, "sluice.reason")).contains("gave it no topic"));
    }

    @Test
    void aStrayRecordDoesNotHideATopicsLetters() throws Exception {
        String dead = kafka.newTopic("dead", 1);
        DeadLetterTopic topic = DeadLetterTopic.at(kafka.servers(), dead);
        kafka.send(dead, "stray");
        assertThatThrownBy(topic::read).hasMessageContaining("holds no dead letter");

        try (DeadLetterDestination.Writer writer = topic.open()) {
            writer.write(DeadLetter.of("cdc-parser", "is bad", Origin.UNKNOWN, new byte[] {1}));
            writer.flush();
        }

        assertThat(topic.read()).map(DeadLetter::reason).containsExactly("is bad");
    }

    @Test
    void withRulesTheUserChoosesWhereTombstonesGo() throws Exception {
        KafkaRouter<String> router = router().route(Rule.startsWith("a"), main)
                .otherwise(other)
                .key(text -> text.substring(1))
                .tombstoneWhen(Rule.startsWith("-"));
        assertThatThrownBy(router::build).hasMessageContaining("tombstonesToEveryTopic()");
        assertThatThrownBy(router.tombstonesToEveryTopic()::build).hasMessageContaining("call sinkTo(stream)");

        fanOut(router, "a1", "-1");
        send(router.tombstonesFollowRules(), "-2");

        assertThat(values(main)).containsExactly("a1", null);
        assertThat(kafka.read(other)).map(ConsumerRecord::key).containsExactly("1", "2");
    }

    @Test
    void keysHeadersTimestampsAndTombstonesArriveInACreatedTopic() throws Exception {
        String created = Names.unique("created");
        Instant time = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        send(
                router().topicFrom(text -> created)
                        .createMissingTopics(4, 1)
                        .key(text -> text.substring(0, 1))
                        .timestamp(text -> time)
                        .tombstoneWhen(Rule.matches("-$"))
                        .headers(text -> new RecordHeaders().add("whole", text.getBytes(UTF_8))),
                IntStream.range(0, 100)
                        .mapToObj(i -> i % 10 + (i < 90 ? "+" : "-"))
                        .toArray(String[]::new));
        List<ConsumerRecord<String, String>> records = kafka.read(created);
        assertThat(records).hasSize(100).allSatisfy(record -> {
            assertThat(header(record, "whole")).isEqualTo(requireNonNullElse(record.value(), record.key() + "-"));
            assertThat(record.timestamp()).isEqualTo(time.toEpochMilli());
        });
        assertThat(records).filteredOn(record -> record.value() == null).hasSize(10);
        assertThat(records.stream()
                        .map(record -> record.key() + "@" + record.partition())
                        .distinct())
                .hasSize(10);
        assertThat(records.stream().map(ConsumerRecord::partition).distinct()).hasSizeGreaterThan(1);
    }
}
