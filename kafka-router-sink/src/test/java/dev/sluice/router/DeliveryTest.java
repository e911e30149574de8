package dev.sluice.router;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Throwables;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DeliveryTest extends RouterTestBase {
    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void bothGuaranteesHoldThroughATaskFailureAndABrokerRestart() throws Exception {
        try (TestKafka own = TestKafka.start()) {
            use(own);
            String late = kafka.newTopic("late", 2);
            String dead = kafka.newTopic("dead", 1);
            List<String> records = IntStream.range(0, 4000)
                    .mapToObj(i -> (i % 100 == 0 ? "bad " : i < 3000 ? "early " : "late ") + i)
                    .toList();
            TestInput<String> input = new TestInput<String>().add(records.subList(0, 3000));
            StreamExecutionEnvironment env = LocalFlink.environment(
                    2,
                    LocalFlink.restartOnce(),
                    "restart-strategy.fixed-delay.attempts=5",
                    "execution.checkpointing.interval=200 ms");
            FailOnce<String> failure = new FailOnce<>();
            DataStream<String> stream = failure.after(input.in(env, Types.STRING));
            // The late topic is first looked up while the broker is down.
            stream.sinkTo(router().route(Rule.startsWith("early"), main)
                    .topicFrom(text -> text.startsWith("late") ? late : null)
                    .deadLetters(DeadLetterTopic.at(kafka.servers(), dead))
                    .exactlyOnce(env, Names.unique("once"))
                    .build());
            stream.sinkTo(router().topic(other).build());

            JobClient job = env.executeAsync();
            CompletableFuture<?> result = job.getJobExecutionResult();
            LocalFlink.awaitWhileRunning(job, "the job has restored", failure::failedAndRestored);
            own.broker().kill();
            input.add(records.subList(3000, 4000));
            own.broker().restart();
            input.end();
            result.get();

            Await.until(
                    "the last transaction is visible",
                    () -> values(main).size()
                                    + values(late).size()
                                    + values(dead).size()
                            >= records.size());
            assertThat(values(main))
                    .containsExactlyInAnyOrderElementsOf(records.stream()
                            .filter(text -> text.startsWith("early"))
                            .toList());
            assertThat(values(late))
                    .containsExactlyInAnyOrderElementsOf(records.stream()
                            .filter(text -> text.startsWith("late"))
                            .toList());
            assertThat(values(dead))
                    .containsExactlyInAnyOrderElementsOf(records.stream()
                            .filter(text -> text.startsWith("bad"))
                            .toList());
            assertThat(Set.copyOf(values(other))).isEqualTo(Set.copyOf(records));
        }
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void settingsThatWouldHideOrLoseRecordsAreRefused() {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        assertThatThrownBy(() -> router().topic(main).exactlyOnce(env, "p").build())
                .hasMessageContaining("enable such checkpoints");
        assertThatThrownBy(() -> router().topic(main).sinkTo(new TestInput<String>().in(env, Types.STRING)))
                .hasMessageContaining("enable checkpointing");
        assertThatThrownBy(() -> router().topic(main).set("acks", "0").build()).hasMessageContaining("acks=0");
        assertThatThrownBy(() -> router().topic("absent").build()).hasMessageContaining("lacks the topics [absent]");
        assertThat(router().topic(main).noGuarantee().set("acks", "0").build()).isExactlyInstanceOf(KafkaSink.class);

        env.enableCheckpointing(Duration.ofMinutes(10).toMillis());
        assertThatThrownBy(() -> router().topic(main).exactlyOnce(env, "p").build())
                .hasMessageContaining("at least 1260000");
        env.enableCheckpointing(1000);
        router().topic(main).exactlyOnce(env, "p").build();
        assertThatThrownBy(() -> router().topic(other).exactlyOnce(env, "p").build())
                .hasMessageContaining("prefix 'p'");
    }

    @Test
    void theManualFirstShowsTheWayThatChecksForCheckpoints() throws IOException {
        String manual = Files.readString(Path.of("../docs/kafka-router-sink.md"));
        int start = manual.indexOf("```java");

        assertThat(manual.substring(start, manual.indexOf("```\n", start)))
                .contains(".sinkTo(lines)")
                .doesNotContain("build()");
    }

    @Test
    void producerSettingsPassThroughWithTheirDefaultsAndSecretsStayOutOfErrors() {
        Properties defaults = new Properties();
        defaults.setProperty("max.request.size", "200");
        assertThatThrownBy(() -> send(router().topic(main).set(new Properties(defaults)), "x".repeat(500)))
                .hasStackTraceContaining("allows 200");
        assertThatThrownBy(() -> router().topic(main)
                        .set("security.protocol", "SASL_PLAINTEXT")
                        .set("sasl.mechanism", "PLAIN")
                        .set(
                                "sasl.jaas.config",
                                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"u\" password=\"hunter2\";")
                        .build())
                .hasMessageContaining("credentials")
                .satisfies(failure ->
                        assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain("hunter2"));
    }
}
