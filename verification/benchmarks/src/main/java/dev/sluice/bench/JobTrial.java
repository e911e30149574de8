package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ObjectArrays;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kudu.client.KuduException;

/** Runs a job over a topic that holds one line in each message: a tenth of the lines to warm up, and then all, timed from submission to end. */
abstract class JobTrial {
    final Trial trial;
    final TestKafka kafka;
    final TestKudu kudu;

    JobTrial(Trial trial) {
        this.trial = trial;
        kafka = TestKafka.at(trial.text("servers"));
        kudu = TestKudu.at(trial.text("masters"));
    }

    abstract TableSchema schema(String table);

    abstract String line(long number);

    /** Returns the job for a topic, and a table of the same name. */
    abstract StreamExecutionEnvironment job(TableSchema table);

    abstract long wrongRows(String table, int lines) throws KuduException;

    final void measure() throws Exception {
        run(trial.number("lines") / 10, false);
        run(trial.number("lines"), true);
    }

    private void run(int lines, boolean report) throws Exception {
        String name = kafka.newTopic("bench", 1);
        kafka.send(LongStream.range(0, lines).mapToObj(number -> new ProducerRecord<>(name, line(number))));
        StreamExecutionEnvironment env = job(KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(schema(name))));
        System.gc();
        long start = System.nanoTime();
        env.execute();
        if (report) {
            Trial.report("rows/s", lines / Trial.secondsSince(start));
            long wrong = wrongRows(name, lines);
            Trial.report("wrong rows", (double) wrong);
            checkState(wrong == 0 || !isOurs(), "Sluice left %s wrong rows", wrong);
        }
        kudu.client().deleteTable(name);
        kafka.admin().deleteTopics(List.of(name)).all().get();
    }

    final boolean isOurs() {
        return trial.contender().equals("sluice");
    }

    /** Returns an example job at its defaults. */
    final StreamExecutionEnvironment example(Job job, TableSchema table, String... own) {
        Settings settings = Settings.of(
                job.settings(),
                ObjectArrays.concat(
                        new String[] {
                            "kafka.servers=" + kafka.servers(),
                            "kafka.topic=" + table.table(),
                            "kafka.group=" + table.table(),
                            "kafka.stop-at-end=true",
                            "kudu.masters=" + kudu.masters(),
                            "kudu.table=" + table.table(),
                            "job.parallelism=1"
                        },
                        own,
                        String.class));
        return job.defined(Program.locally(settings), settings);
    }

    static StreamExecutionEnvironment peerEnvironment() {
        return LocalFlink.environment(1, "execution.checkpointing.interval=10 s", "pipeline.object-reuse=true");
    }
}
