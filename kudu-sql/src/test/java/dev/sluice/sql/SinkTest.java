package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LocalFlink.EVERY_FLINK)
class SinkTest extends SqlTestBase {
    private void changelog(String name, Row... rows) {
        sql.createTemporaryView(
                name,
                sql.fromChangelogStream(new TestInput<Row>()
                        .add(rows)
                        .end()
                        .in(env, Types.ROW_NAMED(new String[] {"id", "a"}, Types.INT, Types.STRING))));
    }

    @Test
    void theFirstExampleWorksAsTyped() throws Exception {
        String table = "impala::" + Names.unique("shop") + ".user_dim";
        cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(table, "user_id:string:key,user_name:string,user_level:string")));
        String columns = "user_id STRING PRIMARY KEY NOT ENFORCED, user_name STRING, user_level STRING";
        declare("kudu_dim", columns, table, "'kudu.scan.locality' = 'leader_only'");
        declare("kudu_sink", columns, table, "'kudu.operation' = 'upsert'");

        run(
                "INSERT INTO kudu_sink VALUES ('u1', 'Ada', 'silver'), ('u2', 'Lin', CAST(NULL AS STRING)), ('u1', 'Ada', 'gold')");

        assertThat(query("SELECT * FROM kudu_dim"))
                .containsExactlyInAnyOrder(row("u1", "Ada", "gold"), row("u2", "Lin", null));
    }

    @Test
    void theOfficialConnectorsDdlCreatesAndFillsItsTable() throws Exception {
        String table = Names.unique("official");
        run(
                ("CREATE TABLE t (name STRING, id INT NOT NULL, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'kudu', 'masters' = '%s', 'table-name' = '%s', 'hash-columns' = 'id', 'hash-partitions' = '3', 'replicas' = '1',"
                                + " 'sink.max-buffer-size' = '10', 'sink.flush-mode' = 'MANUAL_FLUSH', 'sink.flush-interval' = '1s', 'sink.operation-timeout' = '20s', 'sink.ignore-not-found' = 'true', 'sink.ignore-duplicate' = 'true', 'lookup.max-retries' = '2')")
                        .formatted(kudu.masters(), table));

        run("INSERT INTO t VALUES ('a', 1)");

        assertThat(kudu.rows(table)).containsExactly(row(1, "a"));
        assertThat(kudu.client()
                        .openTable(table)
                        .getPartitionSchema()
                        .getHashBucketSchemas()
                        .get(0)
                        .getNumBuckets())
                .isEqualTo(3);
    }

    @Test
    void namedColumnsLeaveTheOthersAlone() throws Exception {
        String table = table("id:int32:key,a:string,b:string,c:string");
        kudu.upsert(table, Stream.of(row(1, "a", "b", "c")));

        sql.createStatementSet()
                .addInsertSql("INSERT INTO k.db.%s (a, id) VALUES ('A', 1)".formatted(table))
                .addInsertSql("INSERT INTO k.db.%s (id, c) VALUES (1, CAST(NULL AS STRING)), (2, 'C')".formatted(table))
                .execute()
                .await();

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, "A", "b", null), row(2, null, null, "C"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"id INT, a STRING", "id INT PRIMARY KEY NOT ENFORCED, a STRING"})
    void aChangedKeyRemovesTheOldRow(String columns) throws Exception {
        String table = table("id:int32:key,a:string");
        declare("t", columns, table, "'sink.parallelism' = '2'");
        changelog(
                "changes",
                Row.of(1, "x"),
                Row.of(2, "y"),
                Row.ofKind(RowKind.UPDATE_BEFORE, 1, "x"),
                Row.ofKind(RowKind.UPDATE_AFTER, 3, "x"),
                Row.ofKind(RowKind.DELETE, 2, "y"));

        run("INSERT INTO t SELECT * FROM changes");

        assertThat(kudu.rows(table)).containsExactly(row(3, "x"));
    }

    @Test
    void anUpdatingResultLeavesUndeclaredColumnsAlone() throws Exception {
        String table = table("id:int32:key,n:int64,note:string");
        kudu.upsert(table, Stream.of(row(1, 0, "kept")));
        declare("t", "id INT PRIMARY KEY NOT ENFORCED, n BIGINT", table, "'sink.version-column' = 'n'");

        run("INSERT INTO t SELECT id, COUNT(*) FROM (VALUES (1), (2), (1), (1)) AS v (id) GROUP BY id");

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, 3L, "kept"), row(2, 1L, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            id:int32:key,n:int64,note:string | false
            id:int32:key,n:int64             | true
            """)
    void aShuffleStaysUnalignedUnlessAPartedUpdateWouldLoseCells(String columns, boolean unaligned) {
        session(2, "execution.checkpointing.interval=1 s");
        sql.getConfig().set("execution.checkpointing.unaligned.enabled", "true");
        declare("t", "id INT PRIMARY KEY NOT ENFORCED, n BIGINT", table(columns));
        changelog("changes");

        StreamStatementSet statements = sql.createStatementSet();
        statements.addInsertSql("INSERT INTO t SELECT id, COUNT(*) FROM changes GROUP BY id");
        statements.attachAsDataStream();

        assertThat(env.getStreamGraph().getStreamNodes().stream()
                        .sorted(Comparator.comparingInt(StreamNode::getId))
                        .flatMap(node -> node.getInEdges().stream())
                        .filter(edge -> edge.getPartitioner() instanceof KeyGroupStreamPartitioner)
                        .map(StreamEdge::supportsUnalignedCheckpoints))
                .as("the grouping's shuffle, and the sink's own")
                .containsExactly(unaligned, true);
    }

    @Test
    void theDataStreamSinkTakesRowData(@TempDir Path folder) throws Exception {
        String table = table("id:int64:key,name:varchar(3)");
        RowType type = SqlTypes.rowType(
                DataTypes.ROW(DataTypes.FIELD("name", DataTypes.STRING()), DataTypes.FIELD("id", DataTypes.INT())));
        DeadLetterFolder letters = DeadLetterFolder.at(folder.toString());
        new TestInput<RowData>()
                .add(
                        GenericRowData.of(StringData.fromString("a"), 1),
                        GenericRowData.of(StringData.fromString("long"), 2),
                        GenericRowData.of(null, 3),
                        GenericRowData.ofKind(RowKind.DELETE, null, 1))
                .end()
                .in(env, InternalTypeInfo.of(type))
                .sinkTo(RowDataSink.forRowData(cluster, table, type)
                        .deadLetters(letters)
                        .build());

        env.execute();

        assertThat(kudu.rows(table)).containsExactly(row(3L, null));
        assertThat(letters.read())
                .singleElement()
                .extracting(DeadLetter::reason)
                .asString()
                .contains("key (id='2')", "'long' has 4 characters");
    }

    @Test
    void aColumnListIsNotShiftedByAComputedColumn() throws Exception {
        String table = table("id:int32:key,a:string,b:string,c:string");
        kudu.upsert(table, Stream.of(row(1, "a", "b", "c")));
        declare("t", "id INT, pt AS PROCTIME(), a STRING, b STRING, c STRING", table);

        run("INSERT INTO t (id, a) VALUES (1, 'A')");

        assertThat(kudu.rows(table)).containsExactly(row(1, "A", "b", "c"));
    }

    @Test
    void aTimestampIsStoredWithTheDeclaredPrecision() throws Exception {
        String table = table("id:int32:key,millis:timestamp,seconds:timestamp");
        declare("t", "id INT, millis TIMESTAMP(3), seconds TIMESTAMP(0)", table);

        run("INSERT INTO t SELECT 1, t, t FROM (VALUES (TIMESTAMP '1999-03-01 12:12:12.123456')) AS v (t)");
        run("INSERT INTO t VALUES (2, TIMESTAMP '2024-03-01 12:12:12.123456', TIMESTAMP '2024-03-01 12:12:12.9')");

        assertThat(kudu.rows(table))
                .containsExactlyInAnyOrder(
                        row(1, Instant.parse("1999-03-01T12:12:12.123Z"), Instant.parse("1999-03-01T12:12:12Z")),
                        row(2, Instant.parse("2024-03-01T12:12:12.123Z"), Instant.parse("2024-03-01T12:12:12Z")));
    }

    @Test
    void aTimeFinerThanAMicrosecondIsCutOnlyOnRequest() throws Exception {
        String table = table("id:int32:key,t:timestamp");
        declare("t", "id INT, t TIMESTAMP(9)", table);
        String insert = "INSERT INTO t %s VALUES (1, TIMESTAMP '2024-03-01 12:12:12.123456789')";

        assertThatThrownBy(() -> run(insert.formatted(""))).hasStackTraceContaining("microsecond");
        run(insert.formatted("/*+ OPTIONS('sink.cut-fractions' = 'true') */"));

        assertThat(kudu.rows(table)).containsExactly(row(1, Instant.parse("2024-03-01T12:12:12.123456Z")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT c.id, l.label FROM changes c JOIN (VALUES ('x', 'X')) AS l (a, label) ON c.a = l.a",
                "SELECT * FROM changes WHERE a = 'x' UNION ALL SELECT id, UPPER(a) FROM changes WHERE a <> 'x'"
            })
    void updatesThatMayOvertakeEachOtherNeedADeclaredKey(String select) {
        declare("t", "id INT, a STRING", table("id:int32:key,a:string"));
        changelog("changes");

        assertThatThrownBy(() -> sql.explainSql("INSERT INTO t " + select))
                .hasStackTraceContaining("PRIMARY KEY (`id`) NOT ENFORCED");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT id, a FROM changes",
                "SELECT c.id, l.label FROM changes c LEFT JOIN (VALUES ('x', 'x'), ('y', 'y')) AS l (a, label) ON c.a = l.a"
            })
    void anUpdateThatFlinkSendsAsADeleteAndAnInsertLeavesOtherColumnsAlone(String select) throws Exception {
        String table = table("id:int32:key,a:string,other:string");
        kudu.upsert(table, Stream.of(row(1, "old", "kept"), row(2, "old", "gone")));
        changelog(
                "changes",
                Row.of(1, "x"),
                Row.of(2, "x"),
                Row.ofKind(RowKind.UPDATE_BEFORE, 1, "x"),
                Row.ofKind(RowKind.UPDATE_AFTER, 1, "y"),
                Row.ofKind(RowKind.DELETE, 2, "x"));

        run("INSERT INTO k.db.%s (id, a) %s".formatted(table, select));

        assertThat(kudu.rows(table)).containsExactly(row(1, "y", "kept"));
    }

    @Test
    void aBadRowFailsTheJobUnlessItHasAFolder(@TempDir Path folder) throws Exception {
        String table = table("id:int32:key,a:varchar(3)");
        declare("strict", "id INT, a STRING", table);
        declare("lenient", "id INT, a STRING", table, "'sink.dead-letters.folder' = '%s'".formatted(folder));

        assertThatThrownBy(() -> run("INSERT INTO strict VALUES (2, 'long')"))
                .hasStackTraceContaining("'long' has 4 characters");
        run("INSERT INTO lenient VALUES (1, 'a'), (2, 'long'), (3, 'c')");

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, "a"), row(3, "c"));
        assertThat(DeadLetterFolder.at(folder.toString()).read())
                .singleElement()
                .satisfies(letter -> assertThat(letter.reason()).contains(table, "'long' has 4 characters"))
                .satisfies(letter -> assertThat(letter.inputText()).isEqualTo("+I{\"id\":\"2\",\"a\":\"long\"}"));
    }

    @Test
    @Tag("slow")
    void withoutCheckpointsTheDataStreamSinkDoesNotApplyADeleteFromAJoin() throws Exception {
        String table = table("id:int32:key,a:string,other:string");
        kudu.upsert(table, Stream.of(row(1, "old", "kept")));
        sql.createTemporaryView(
                "changes",
                sql.fromChangelogStream(new TestInput<Row>()
                        .add(Row.of(1, "x"), Row.ofKind(RowKind.DELETE, 1, "x"))
                        .in(env, Types.ROW_NAMED(new String[] {"id", "a"}, Types.INT, Types.STRING))));
        sql.toChangelogStream(
                        sql.sqlQuery(
                                "SELECT c.id, l.label AS a FROM changes c LEFT JOIN (VALUES ('y', 'Y')) AS l (a, label) ON c.a = l.a"))
                .sinkTo(KuduSink.forRows(cluster, table).build());

        CompletableFuture<?> result = env.executeAsync().getJobExecutionResult();
        Await.until(
                "the job ends or deletes",
                () -> result.isDone() || kudu.rows(table).isEmpty());

        assertThat(kudu.rows(table)).singleElement().matches(cells -> cells.contains("kept"));
        assertThatThrownBy(result::get).hasStackTraceContaining("execution.checkpointing.interval");
    }
}
