package dev.sluice.cdc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Message;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Servers.class)
@Tag(LocalFlink.EVERY_FLINK)
@Tag("slow")
class KafkaMessagesTest {
    private static final int PARTITIONS = 3;

    private final TestKafka kafka;
    private final String topic;

    KafkaMessagesTest(TestKafka kafka) {
        this.kafka = kafka;
        topic = kafka.newTopic("messages", PARTITIONS);
    }

    private void sendToEach(String text) {
        kafka.send(IntStream.range(0, PARTITIONS).mapToObj(i -> new ProducerRecord<>(topic, i, null, text + i)));
    }

    private void commit(long offset) throws Exception {
        kafka.admin()
                .alterConsumerGroupOffsets(topic, Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(offset)))
                .all()
                .get();
    }

    private KafkaMessages toEnd() {
        // Only the job's state can then tell where a partition stood.
        return KafkaMessages.of(kafka.servers(), topic, topic).stopAtEnd().set("commit.offsets.on.checkpoint", "false");
    }

    private static List<String> readAll(KafkaMessages source, StreamExecutionEnvironment env) throws Exception {
        TestOutput<String> read = TestOutput.of(source.read(env).uid("source").map(Message::toString));
        env.execute();
        return read.records();
    }

    private static List<String> readAll(KafkaSourceBuilder<Message> source) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        TestOutput<String> read = TestOutput.of(env.fromSource(
                        source.setBounded(OffsetsInitializer.latest()).build(),
                        WatermarkStrategy.noWatermarks(),
                        "Kafka")
                .map(Message::toString));
        env.execute();
        return read.records();
    }

    @Test
    void flinksOwnSourceFailsOnAGapUnlessItIsAccepted() throws Exception {
        kafka.send(topic, "read", "lost", "lost", "kept");
        commit(1);
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(3)))
                .all()
                .get();

        assertThatThrownBy(() -> readAll(KafkaMessages.source(kafka.servers(), topic, topic)))
                .hasStackTraceContaining("partition 0: offsets 1 to 2 were deleted");
        assertThat(readAll(KafkaMessages.source(kafka.servers(), topic, topic)
                        .setProperty("auto.offset.reset", "earliest")))
                .containsExactly("kept");
        assertThat(readAll(KafkaMessages.source(kafka.servers(), topic + "-new", topic)))
                .containsExactly("kept");
        assertThatThrownBy(() -> toEnd().set("auto.offset.reset", "latest").build())
                .hasMessageContaining("would skip");
    }

    @Test
    void aPositionBeyondTheEndIsAGapToo() throws Exception {
        kafka.send(topic, "only");
        commit(5);

        assertThatThrownBy(() -> readAll(toEnd(), LocalFlink.environment(1)))
                .hasStackTraceContaining("has read up to offset 5");
        assertThat(readAll(toEnd().set("auto.offset.reset", "earliest"), LocalFlink.environment(1)))
                .containsExactly("only");
    }

    @Test
    void inBatchModeTheReadersMayTakeTurns() throws Exception {
        sendToEach("a");

        assertThat(readAll(
                        toEnd(),
                        LocalFlink.environment(2, "execution.runtime-mode=batch", "taskmanager.numberOfTaskSlots=1")))
                .containsExactlyInAnyOrder("a0", "a1", "a2");
    }

    @Test
    void aBoundedSourceEndsAfterATaskHasFailed() throws Exception {
        List<String> sent = IntStream.range(0, 3000).mapToObj(Integer::toString).toList();
        kafka.send(sent.stream().map(text -> new ProducerRecord<>(topic, text, text)));
        StreamExecutionEnvironment env =
                LocalFlink.environment(2, LocalFlink.restartOnce(), "execution.checkpointing.interval=100 ms");
        FailOnce<String> failure = new FailOnce<>();
        TestOutput<String> read = TestOutput.of(failure.after(toEnd().read(env).map(Message::toString)));

        env.execute();

        assertThat(failure.failedAndRestored()).isTrue();
        assertThat(read.records()).containsAll(sent);
    }

    @Test
    void aBoundedSourceResumesAtAnotherParallelismAndReadsEachMessageOnce(@TempDir Path state) throws Exception {
        sendToEach("a");
        // The open transaction keeps one partition from ending.
        kafka.whileUncommitted(new ProducerRecord<>(topic, 1, null, "late"), () -> {
            // Flink restarts a job whose savepoint meets a task that is just finishing.
            StreamExecutionEnvironment env = LocalFlink.environment(
                    PARTITIONS, "execution.checkpointing.interval=100 ms", "restart-strategy.type=exponential-delay");
            TestOutput<String> first =
                    TestOutput.of(toEnd().read(env).uid("source").map(Message::toString));
            JobClient job = env.executeAsync();
            LocalFlink.awaitWhileRunning(
                    job, "the first messages are read", () -> first.records().containsAll(List.of("a0", "a1", "a2")));
            LocalFlink.awaitWhileRunning(
                    job,
                    "the job has stopped",
                    () -> job.stopWithSavepoint(false, state.toUri().toString(), SavepointFormatType.CANONICAL)
                            .handle((path, notYet) -> notYet == null)
                            .get());
        });
        sendToEach("b");

        assertThat(readAll(toEnd(), LocalFlink.environment(2, LocalFlink.restoreFromLatestIn(state))))
                .containsExactlyInAnyOrder("late", "b0", "b1", "b2");
    }

    /** Whether Flink's own last commit arrives is a race, so the test runs several jobs. */
    @Test
    void aRunToTheEndHasCommittedItsOffsetsWhenItEnds() throws Exception {
        for (int run = 1; run <= 5; run++) {
            sendToEach("a");

            assertThat(readAll(
                            KafkaMessages.of(kafka.servers(), topic, topic).stopAtEnd(),
                            LocalFlink.environment(2, "execution.checkpointing.interval=10 s")))
                    .hasSize(PARTITIONS);

            assertThat(kafka.committed(topic)).isEqualTo((long) run * PARTITIONS);
        }
    }
}
