package dev.sluice.cli.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import dev.sluice.cli.demo.ItemFeed;
import dev.sluice.core.Change;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.CdcToKudu;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Map;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
@Tag(LocalFlink.EVERY_FLINK)
class CdcToKuduTest {
    private final Job job = new CdcToKuduProgram();
    private final TestKudu kudu;
    private final TestKafka kafka;
    private final String name;

    CdcToKuduTest(TestKudu kudu, TestKafka kafka) {
        this.kudu = kudu;
        this.kafka = kafka;
        name = kafka.newTopic("items", ItemFeed.PARTITIONS);
        KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(TableSchema.parse(name, ItemFeed.COLUMNS)));
    }

    private Settings settings(String... more) {
        return Settings.of(
                job.settings(),
                ObjectArrays.concat(
                        new String[] {
                            "kafka.servers=" + kafka.servers(),
                            "kafka.topic=" + name,
                            "kafka.group=" + name,
                            "kudu.masters=" + kudu.masters(),
                            "kudu.table=" + name,
                            "job.parallelism=2",
                            "job.checkpoint-interval=200 ms"
                        },
                        more,
                        String.class));
    }

    @Test
    void failsInMidStreamRestoresAndEndsWithTheExpectedTable() throws Exception {
        ItemFeed feed = new ItemFeed(1, 5000);
        kafka.send(feed.messages(name, 4000, 5).stream());
        // Only checkpoints flush here, so a checkpoint that did not would lose rows.
        Settings settings = settings("kudu.flush-interval=1 h");
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(Program.locally(settings));
        FailOnce<Change> failure = new FailOnce<>();
        CdcToKudu.write(failure.after(CdcToKudu.read(env, settings.toConfiguration())), settings.toConfiguration());

        JobClient running = env.executeAsync();
        LocalFlink.awaitWhileRunning(running, "all offsets are committed", () -> kafka.committed(name) == 4000);
        LocalFlink.cancel(running);

        assertThat(env.getConfiguration().get(PipelineOptions.GENERIC_TYPES)).isFalse();
        assertThat(failure.failedAndRestored()).isTrue();
        assertThat(new HashSet<>(kudu.rows(name))).isEqualTo(new HashSet<>(feed.expectedRows()));
    }

    @Test
    void resumesFromTheGroupsOffsets() throws Exception {
        kafka.send(name, "not a change", "i::1::bolt::0.25::\\N");
        kafka.admin()
                .alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name, 0), new OffsetAndMetadata(1)))
                .all()
                .get();
        job.start(settings("kafka.stop-at-end=true", "cdc.delimiter=::"))
                .getJobExecutionResult()
                .get();
        assertThat(kudu.rows(name)).containsExactly(Arrays.asList(1L, "bolt", new BigDecimal("0.25"), null));
    }

    @Test
    void aBadLineFailsTheJobAndSaysWhere() {
        kafka.send(name, "I|1|a|1|", "I|2|b|2|\nI|3|c|cheap|");
        assertThatThrownBy(() -> job.start(settings("flink.restart-strategy.type=none"))
                        .getJobExecutionResult()
                        .get())
                .hasStackTraceContaining("topic " + name
                        + ", partition 0, offset 1, line 2: column 'price' (decimal(9,2)): 'cheap' is not a number");
    }

    @Test
    void aRefusedRowFailsTheJobAndSaysWhere() {
        kafka.send(name, "I|1|" + "x".repeat(70_000) + "|1|");
        assertThatThrownBy(() -> job.start(settings("flink.restart-strategy.type=none"))
                        .getJobExecutionResult()
                        .get())
                .hasStackTraceContaining("partition 0, offset 0, line 1: table '" + name
                        + "', key (id='1'): column 'name' (string): 'xxx");
    }

    @Test
    void runsOnTheFlinkThatTheBuildMeans() {
        assertThat(org.apache.flink.runtime.util.EnvironmentInformation.getVersion())
                .isEqualTo(System.getProperty("flink.version"));
    }
}
