package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.core.Change;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKudu;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.SessionConfiguration;

/** Writes for a fixed time after a warm-up, and counts until the last row has landed. */
final class SinkTrial {
    private static final int WARM_UP_SECONDS = 3;

    private SinkTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            SinkData data = new SinkData(trial.seed(), trial.number("columns"), trial.flag("skewed"));
            KuduCluster cluster = KuduCluster.at(trial.text("masters"));
            try (TestKudu kudu = TestKudu.at(trial.text("masters"))) {
                TableSchema scratch = cluster.createIfAbsent(NewTable.of(data.schema(Names.unique("warm_up"))));
                write(trial.contender(), kudu, data, scratch, WARM_UP_SECONDS);
                kudu.client().deleteTable(scratch.table());

                TableSchema table = cluster.createIfAbsent(NewTable.of(data.schema(Names.unique("bench"))));
                write(trial.contender(), kudu, data, table, trial.number("seconds"));
                long rows = TimedSource.emitted;
                Trial.report("rows/s", rows / Trial.secondsSince(TimedSource.startNanos));
                Trial.report("client CPU us/row", (Trial.cpuNanos() - TimedSource.startCpuNanos) / 1e3 / rows);
                Trial.report("rows", (double) rows);
                // A peer leaves hot keys with long histories, which take minutes to read in full. Its key and number
                // show a stale or lost row.
                long wrong = data.wrongRows(
                        kudu.client(),
                        table.table(),
                        rows,
                        trial.contender().startsWith("sluice") ? data.columns() : 2);
                Trial.report("wrong rows", (double) wrong);
                kudu.client().deleteTable(table.table());
                checkState(wrong == 0 || !trial.contender().startsWith("sluice"), "Sluice left %s wrong rows", wrong);
            }
        });
    }

    private static void write(String contender, TestKudu kudu, SinkData data, TableSchema table, int seconds)
            throws Exception {
        if (contender.equals("bare-client")) {
            writeBare(kudu.client(), data, table, seconds);
            return;
        }
        StreamExecutionEnvironment env =
                LocalFlink.environment(1, "execution.checkpointing.interval=10 s", "pipeline.object-reuse=true");
        DataStream<Long> numbers = TimedSource.in(env, seconds);
        KuduCluster cluster = KuduCluster.at(kudu.masters());
        switch (contender) {
            case "sluice-changes" ->
                numbers.map(
                                number -> Change.upsert(
                                        data.fill(number, new RowBuilder(table)).build()),
                                SluiceTypes.changes(table))
                        .sinkTo(KuduSink.forChanges(cluster).build());
            case "sluice-sql", "official-sql-default", "official-sql-tuned" -> {
                StreamTableEnvironment sql = StreamTableEnvironment.create(env);
                Sql.declare(sql, "t", kudu.masters(), table, Sql.sinkOptions(contender));
                sql.createStatementSet()
                        .addInsert("t", sql.fromDataStream(numbers.map(data::row, data.rowType())))
                        .attachAsDataStream();
            }
            case "sluice-records" ->
                numbers.map(data::narrow, Types.POJO(SinkData.Narrow.class))
                        .sinkTo(KuduSink.forType(cluster, table.table(), SinkData.Narrow.class)
                                .build());
            case "sluice-mapper" ->
                numbers.sinkTo(KuduSink.<Long>forMapper(
                                cluster,
                                table.table(),
                                (number, row, out) -> out.collect(
                                        Change.upsert(data.fill(number, row).build())))
                        .build());
            default -> numbers.map(data::row, data.rowType()).sinkTo(rowSink(contender, kudu.masters(), table));
        }
        env.execute();
    }

    static Sink<Row> rowSink(String contender, String masters, TableSchema table) {
        return switch (contender) {
            case "official-default" -> OfficialSink.withDefaults(masters, table);
            case "official-tuned" -> OfficialSink.tuned(masters, table);
            default -> KuduSink.forRows(KuduCluster.at(masters), table.table()).build();
        };
    }

    private static void writeBare(KuduClient client, SinkData data, TableSchema schema, int seconds)
            throws KuduException {
        KuduTable table = client.openTable(schema.table());
        KuduSession session = client.newSession();
        session.setFlushMode(SessionConfiguration.FlushMode.AUTO_FLUSH_BACKGROUND);
        session.setMutationBufferSpace(OfficialSink.TUNED_BUFFER);
        TimedSource.startClock();
        long number = 0;
        while (Trial.secondsSince(TimedSource.startNanos) < seconds) {
            session.apply(OfficialSink.upsert(data.row(number++), table));
        }
        session.close();
        TimedSource.emitted = number;
    }
}
