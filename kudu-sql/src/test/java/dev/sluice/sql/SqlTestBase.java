package dev.sluice.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Servers.class)
abstract class SqlTestBase {
    static final String EVERY_TYPE =
            "id:int32:key,b:bool,i8:int8,i16:int16,i64:int64,f:float,d:double,small:decimal(9,2),big:decimal(38,10),s:string,v:varchar(3),bin:binary,dt:date,ts:timestamp";

    TestKudu kudu;
    KuduCluster cluster;
    StreamExecutionEnvironment env;
    StreamTableEnvironment sql;

    @BeforeEach
    void connect(TestKudu shared) {
        kudu = shared;
        cluster = KuduCluster.at(shared.masters());
        session(2);
    }

    /** Starts a session in which {@code k.db} holds Kudu's tables. */
    void session(int parallelism, String... settings) {
        env = LocalFlink.environment(parallelism, settings);
        sql = StreamTableEnvironment.create(env);
        sql.executeSql("CREATE CATALOG k WITH ('type' = 'kudu', 'masters' = '%s', 'default-database' = 'db')"
                .formatted(kudu.masters()));
    }

    String table(String columns) {
        return cluster.createIfAbsent(NewTable.of(TableSchema.parse(Names.unique("sql"), columns))
                        .hashPartitions(2))
                .table();
    }

    void declare(String name, String columns, String table, String... options) {
        sql.executeSql("CREATE TABLE %s (%s) WITH ('connector' = 'kudu', 'kudu.master' = '%s', 'kudu.table' = '%s'%s)"
                .formatted(
                        name,
                        columns,
                        kudu.masters(),
                        table,
                        Arrays.stream(options).map(option -> ", " + option).collect(joining())));
    }

    void run(String statement) throws Exception {
        sql.executeSql(statement).await();
    }

    List<List<Object>> query(String select) throws Exception {
        try (CloseableIterator<Row> rows = sql.executeSql(select).collect()) {
            return ImmutableList.copyOf(Iterators.transform(rows, SqlTestBase::cells));
        }
    }

    static List<Object> cells(Row row) {
        return IntStream.range(0, row.getArity()).mapToObj(row::getField).toList();
    }

    static List<Object> row(Object... cells) {
        return Arrays.asList(cells);
    }

    /** Returns the options of a table that reads these messages from a new topic, and ends. */
    static String fromKafka(TestKafka kafka, String... messages) {
        String topic = kafka.newTopic("feed", 1);
        kafka.send(topic, messages);
        return fromTopic(kafka, topic);
    }

    static String fromTopic(TestKafka kafka, String topic) {
        return "'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset'"
                .formatted(topic, kafka.servers());
    }
}
