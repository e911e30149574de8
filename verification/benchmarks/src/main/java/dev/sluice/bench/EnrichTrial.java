package dev.sluice.bench;

import dev.sluice.cli.job.EnrichProgram;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Names;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.kudu.client.KuduException;

/** {@code enrich}, or the official connector's SQL lookup join and sink. Every event makes a row of its own. */
final class EnrichTrial extends JobTrial {
    private static final int USERS = 10_000;
    private static final LocalDateTime START = LocalDateTime.of(2024, 3, 1, 0, 0);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

    private final TableSchema users;

    private EnrichTrial(Trial trial) throws KuduException {
        super(trial);
        users = KuduCluster.at(kudu.masters())
                .createIfAbsent(NewTable.of(TableSchema.parse(
                        Names.unique("users"), "user_id:string:key,user_name:string,user_level:string")));
        kudu.upsert(
                users.table(),
                IntStream.range(0, USERS).mapToObj(user -> List.of("u" + user, "name of u" + user, "gold")));
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> new EnrichTrial(trial).measure());
    }

    @Override
    TableSchema schema(String table) {
        return TableSchema.parse(
                table,
                "user_id:string:key,event_time:timestamp:key,event_content:string,user_name:string,user_level:string");
    }

    @Override
    String line(long number) {
        return "u" + (Trial.scramble(trial.seed(), number) >>> 1) % USERS + "," + TIME.format(START.plusSeconds(number))
                + ",view";
    }

    @Override
    StreamExecutionEnvironment job(TableSchema table) {
        if (isOurs()) {
            return example(new EnrichProgram(), table, "enrich.table=" + users.table());
        }
        StreamExecutionEnvironment env = peerEnvironment();
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        sql.executeSql(
                ("CREATE TABLE events (user_id STRING, event_time TIMESTAMP(3), event_content STRING, t AS PROCTIME()) WITH ('connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s',"
                                + " 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset', 'format' = 'csv')")
                        .formatted(table.table(), kafka.servers()));
        Sql.declare(sql, "users", kudu.masters(), users, Sql.lookupOptions(trial.contender()));
        Sql.declare(sql, "results", kudu.masters(), table, Sql.sinkOptions(trial.contender()));
        sql.createStatementSet()
                .addInsertSql(
                        "INSERT INTO results SELECT e.user_id, event_time, event_content, COALESCE(user_name, 'unknown'), COALESCE(user_level, 'unknown')"
                                + " FROM events e LEFT JOIN users FOR SYSTEM_TIME AS OF e.t u ON e.user_id = u.user_id")
                .attachAsDataStream();
        return env;
    }

    @Override
    long wrongRows(String table, int lines) {
        return Math.abs(lines
                - kudu.rows(table).stream()
                        .filter(row -> ("name of " + row.get(0)).equals(row.get(3)))
                        .count());
    }
}
