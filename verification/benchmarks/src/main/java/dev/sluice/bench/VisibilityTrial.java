package dev.sluice.bench;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;

/** Times how long a quiet stream's rows take from the source until a scan sees them. */
final class VisibilityTrial {
    private static final int ROWS = 200;
    private static final double SECONDS_APART = 0.047;

    private VisibilityTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            SinkData data = new SinkData(trial.seed(), 8, false);
            TestKudu kudu = TestKudu.at(trial.text("masters"));
            TableSchema table =
                    KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(data.schema(Names.unique("quiet"))));
            TestInput<Row> input = new TestInput<Row>().add(data.row(ROWS));
            StreamExecutionEnvironment env = LocalFlink.environment(1);
            input.in(env, data.rowType()).sinkTo(SinkTrial.rowSink(trial.contender(), kudu.masters(), table));
            JobClient job = env.executeAsync();
            LocalFlink.awaitWhileRunning(
                    job, "the job writes", () -> !kudu.rows(table.table()).isEmpty());

            KuduTable opened = kudu.client().openTable(table.table());
            List<Long> sent = new ArrayList<>();
            Map<Long, Double> millis = new HashMap<>();
            for (long start = System.nanoTime(); millis.size() < ROWS; Thread.sleep(5)) {
                if (sent.size() < ROWS && Trial.secondsSince(start) > sent.size() * SECONDS_APART) {
                    input.add(data.row(sent.size()));
                    sent.add(System.nanoTime());
                }
                for (RowResult row : kudu.client()
                        .newScannerBuilder(opened)
                        .setProjectedColumnNames(List.of("seq"))
                        .build()) {
                    if (row.getLong(0) < ROWS) {
                        millis.computeIfAbsent(
                                row.getLong(0), number -> 1e3 * Trial.secondsSince(sent.get(number.intValue())));
                    }
                }
            }
            LocalFlink.cancel(job);
            kudu.client().deleteTable(table.table());
            Trial.reportPercentiles("ms until visible", millis.values());
        });
    }
}
