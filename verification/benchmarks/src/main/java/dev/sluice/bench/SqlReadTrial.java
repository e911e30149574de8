package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestOutput;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/** Times a scan or a lookup join from the job's submission to its end, after a short warm-up, and checks what its rows add up to. */
final class SqlReadTrial {
    private static final int EVENTS = 5_000_000;
    private static final int WARM_UP_ROWS = 1000;
    /** A join that has not ended by then counts as if it had, which flatters it. The peer would need over ten minutes. */
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final LongAdder SUM = new LongAdder();

    private SqlReadTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            CacheData data = CacheData.of(trial);
            boolean joins = trial.text("scenario").equals("lookup-join");
            long rows = joins ? EVENTS : data.rows();
            if (trial.contender().equals("bare-scan")) {
                boolean inKeyOrder = trial.text("scenario").endsWith("streaming");
                LookupTrial.scan(trial.text("masters"), trial.text("table"), data, inKeyOrder);
                long start = System.nanoTime();
                LookupTrial.scan(trial.text("masters"), trial.text("table"), data, inKeyOrder);
                Trial.report("rows/s", rows / Trial.secondsSince(start));
                return;
            }
            // A scan warms up on the whole table, as the bare one does. The peer's look-ups are too slow for that.
            job(trial, data, joins, WARM_UP_ROWS).execute();
            StreamExecutionEnvironment measured = job(trial, data, joins, EVENTS);
            SUM.reset();
            long start = System.nanoTime();
            boolean ended = endsInTime(measured.executeAsync());
            Trial.report("rows/s", rows / Trial.secondsSince(start));
            Trial.report("stopped unfinished", ended ? 0 : 1);
            checkState(
                    ended
                            ? SUM.sum()
                                    == LongStream.range(0, rows)
                                            .map(n -> data.expectedSum(joins ? data.probe(n) : n))
                                            .sum()
                            : !trial.contender().equals("sluice"),
                    "The rows are wrong or incomplete");
        });
    }

    private static boolean endsInTime(JobClient job) throws InterruptedException, ExecutionException {
        try {
            job.getJobExecutionResult().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            return true;
        } catch (TimeoutException e) {
            return false;
        }
    }

    private static StreamExecutionEnvironment job(Trial trial, CacheData data, boolean joins, int events) {
        StreamExecutionEnvironment env = LocalFlink.environment(
                joins ? 2 : 1,
                "pipeline.object-reuse=true",
                "execution.runtime-mode=" + (trial.text("scenario").endsWith("batch") ? "batch" : "streaming"));
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        Sql.declare(
                sql,
                "dim",
                trial.text("masters"),
                data.schema(trial.text("table")),
                joins ? Sql.lookupOptions(trial.contender()) : "");
        sql.createTemporaryView(
                "events",
                sql.fromDataStream(
                        env.fromSequence(0, events - 1L).map(n -> (Long) data.key(data.probe(n)), Types.LONG),
                        org.apache.flink.table.api.Schema.newBuilder()
                                .columnByExpression("t", "PROCTIME()")
                                .build()));
        Table result = sql.sqlQuery(
                joins
                        ? "SELECT e.f0, d.name, d.level FROM events e JOIN dim FOR SYSTEM_TIME AS OF e.t d ON e.f0 = d.id"
                        : "SELECT * FROM dim");
        TestOutput.of(sql.<RowData>toDataStream(
                        result,
                        result.getResolvedSchema().toPhysicalRowDataType().bridgedTo(RowData.class))
                .filter(row -> {
                    SUM.add(row.getString(CacheData.NAME).toBytes().length + (long) row.getInt(CacheData.LEVEL));
                    return false;
                }));
        return env;
    }
}
