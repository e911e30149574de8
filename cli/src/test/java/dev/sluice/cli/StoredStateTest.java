package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import dev.sluice.cdc.KafkaMessages;
import dev.sluice.cli.job.RouteProgram;
import dev.sluice.core.Message;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Resumes from state folders that release 0.1.0 wrote, which must never be written again. Each is of a route job with the default
 * group on three partitions. An earlier run had read the first partition's one message, the stopped run read the second's, and the
 * third was empty. So the state has an offset for the second alone.
 */
@Tag("slow")
class StoredStateTest extends RunTestBase {
    private static final Path FIXTURES = Path.of("src/test/resources/state");

    /** Gives the topic what it held at the stop, and then one new message on each partition. */
    private void fill(String topic, String group) throws Exception {
        if (!kafka.admin().listTopics().names().get().contains(topic)) {
            createTopic(topic, 3, Map.of());
            kafka.send(Stream.of(0, 1).map(partition -> new ProducerRecord<>(topic, partition, null, "old")));
            kafka.send(Stream.of(0, 1, 2).map(i -> new ProducerRecord<>(topic, i, null, "new " + i)));
        }
        kafka.admin()
                .alterConsumerGroupOffsets(group, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1)))
                .all()
                .get();
    }

    @ParameterizedTest
    @CsvSource({"endless, false", "bounded, true"})
    void theSameCommandResumes(String fixture, boolean stopAtEnd) throws Exception {
        String topic = "stored_" + fixture;
        fill(topic, "sluice-route");
        createTopic(name, 1, Map.of());
        // The folder's name depends on the topic's id, so it cannot be stored with the folder.
        String subjects = "[group , output %s, topic %s %s]"
                .formatted(
                        name,
                        topic,
                        kafka.admin()
                                .listTopics()
                                .namesToListings()
                                .get()
                                .get(topic)
                                .topicId());
        Path state = Files.createDirectory(folder.resolve("state"))
                .resolve("route-"
                        + Hashing.sha256()
                                .hashString(subjects, UTF_8)
                                .toString()
                                .substring(0, 12));
        FileUtils.copy(
                new org.apache.flink.core.fs.Path(
                        FIXTURES.resolve(fixture + "-1").toUri()),
                new org.apache.flink.core.fs.Path(state.toUri()),
                false);

        runUntil(
                new RouteProgram(),
                properties("kafka.topic=" + topic, "route.otherwise=" + name, "kafka.stop-at-end=" + stopAtEnd),
                () -> !stopAtEnd && values(name).containsAll(List.of("new 0", "new 1", "new 2")));

        assertThat(err.toString()).contains("Resuming");
        assertThat(values(name)).containsExactlyInAnyOrder("new 0", "new 1", "new 2");
    }

    @Test
    void aProgramWithFlinksOwnSourceResumes() throws Exception {
        fill("stored_endless", name);
        StreamExecutionEnvironment env = LocalFlink.environment(
                2,
                LocalFlink.restoreFromLatestIn(FIXTURES.resolve("endless-1")),
                "execution.state-recovery.ignore-unclaimed-state=true");
        TestOutput<String> read = TestOutput.of(env.fromSource(
                        KafkaMessages.source(kafka.servers(), name, "stored_endless")
                                .build(),
                        WatermarkStrategy.noWatermarks(),
                        "Kafka")
                .uid("kafka-source")
                .map(Message::toString));

        JobClient job = env.executeAsync();
        LocalFlink.awaitWhileRunning(
                job, "the new messages are read", () -> read.records().containsAll(List.of("new 0", "new 1", "new 2")));
        LocalFlink.cancel(job);

        assertThat(read.records()).hasSize(3);
    }
}
