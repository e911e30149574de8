package dev.sluice.cli.demo;

import com.google.common.base.Stopwatch;
import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.CdcToKudu;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.Locale;
import org.apache.flink.core.execution.JobClient;
import org.jspecify.annotations.Nullable;

/** Shows {@link CdcToKudu}. */
final class CdcScene {
    private static final int MESSAGES = 50_000;
    private static final int LINES_EACH = 10;

    private CdcScene() {}

    static void play(Stage stage) throws Exception {
        Stage.heading("cdc-to-kudu: delimited changes from Kafka to Kudu");
        TestKudu kudu = stage.servers().kudu();
        String topic = stage.servers().kafka().newTopic("items", ItemFeed.PARTITIONS);
        TableSchema table =
                KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(TableSchema.parse(topic, ItemFeed.COLUMNS)));
        ItemFeed feed = new ItemFeed(System.nanoTime(), 100_000);
        stage.servers().kafka().send(feed.messages(topic, MESSAGES, LINES_EACH).stream());

        JobClient job = stage.start(
                new CdcToKuduProgram(), topic, "kudu.masters=" + kudu.masters(), "kudu.table=" + table.table());
        Stopwatch running = Stopwatch.createStarted();
        int changes = MESSAGES * LINES_EACH;
        stage.follow(job, changes);
        double seconds = running.elapsed().toMillis() / 1000.0;
        LocalFlink.cancel(job);

        List<List<@Nullable Object>> rows = kudu.rows(table.table());
        Stage.show(table.names(), rows);
        System.out.printf(
                Locale.ROOT,
                "  %,d changes in %.1f s, from a cold start: %,.0f changes/s%n",
                changes,
                seconds,
                changes / seconds);
        Stage.compare("rows", rows, feed.expectedRows());
    }
}
