package dev.sluice.cli;

import com.google.common.collect.ImmutableList;
import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs jobs as their users do, on real servers. Each test has a topic and a table of one name. */
@ExtendWith(Servers.class)
abstract class RunTestBase extends CommandTestBase {
    final String name = Names.unique("items");
    TestKudu kudu;
    TestKafka kafka;

    @BeforeEach
    void use(TestKudu kuduServers, TestKafka kafkaServers) {
        kudu = kuduServers;
        kafka = kafkaServers;
    }

    void createTable(String table) {
        KuduCluster.at(kudu.masters())
                .createIfAbsent(NewTable.of(TableSchema.parse(table, "id:int64:key,name:string,price:decimal(9,2)"))
                        .hashPartitions(2));
    }

    void createTopic(String topic, int partitions, Map<String, String> settings) {
        kafka.createTopics(List.of(new NewTopic(topic, partitions, (short) 1).configs(settings)));
    }

    /** Does what retention does to the topic's first partition. */
    void expireBefore(long offset) throws Exception {
        kafka.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    /** Returns a properties file with the addresses, a state folder and these lines. */
    String properties(String... lines) throws IOException {
        return file("kafka.servers=%s\nkudu.masters=%s\njob.state-folder=%s\njob.parallelism=2\n"
                        .formatted(kafka.servers(), kudu.masters(), folder.resolve("state"))
                + "flink.restart-strategy.type=none\n"
                + String.join("\n", lines));
    }

    List<String> values(String topic) {
        return kafka.read(topic).stream().map(ConsumerRecord::value).toList();
    }

    /** Returns each row as its id and name. */
    List<String> rows(String table) {
        return kudu.rows(table).stream()
                .map(row -> row.get(0) + " " + row.get(1))
                .sorted()
                .toList();
    }

    /** Runs a job until the condition holds or it ends, and then does what Ctrl-C does. */
    void runUntil(Job job, String properties, Callable<Boolean> condition) throws Exception {
        Settings settings = Settings.load(job.settings(), Path.of(properties), new Properties(), Map.of(), List.of());
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        FutureTask<Boolean> run = new FutureTask<>(() -> {
            try (SavedState state =
                    new SavedState(job, settings, Checkup.of(job, settings).orThrow())) {
                new LocalRun(job, settings, state, new PrintWriter(err)).until(job, stop);
            }
            return true;
        });
        new Thread(run).start();
        try {
            Await.until("the job has done its work", () -> run.isDone() || condition.call());
        } finally {
            stop.complete(true);
        }
        run.get(2, TimeUnit.MINUTES);
    }

    /** Starts the command in another JVM, which a signal can stop. */
    static Process start(Path output, String... arguments) throws IOException {
        return new ProcessBuilder(ImmutableList.<String>builder()
                        .add(ProcessHandle.current().info().command().orElseThrow())
                        .add("-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"))
                        .add(Sluice.class.getName())
                        .add(arguments)
                        .build())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
    }
}
