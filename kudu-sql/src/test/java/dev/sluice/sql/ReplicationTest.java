package dev.sluice.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.DeadLetterFolder;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKafka;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.PlanReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Copies {@code delimited-cdc} feeds into tables. */
@Tag(LocalFlink.EVERY_FLINK)
@Tag("slow")
class ReplicationTest extends SqlTestBase {
    private static final String KEYED = "id INT PRIMARY KEY NOT ENFORCED, name STRING";
    private static final String WITH_OPERATION = "op STRING, id INT, name STRING";
    private static final String READS_OPERATION =
            ", 'delimited-cdc.operation-column' = 'op', 'delimited-cdc.key-columns' = 'id'";
    private static final String WRITES_OPERATION = "'sink.operation-column' = 'op'";

    @TempDir
    Path folder;

    private void feed(String columns, String options) {
        sql.executeSql("CREATE TABLE feed (%s) WITH ('format' = 'delimited-cdc', %s)".formatted(columns, options));
    }

    private String fromFolder(String connector) {
        return "'connector' = '%s', 'path' = '%s'".formatted(connector, folder);
    }

    private String loadedTable(String columns) throws Exception {
        String table = table(columns);
        kudu.upsert(table, Stream.of(row(1, "loaded"), row(2, "loaded"), row(3, "loaded")));
        return table;
    }

    @ParameterizedTest
    @ValueSource(strings = {"id:int32:key,name:string", "id:int32:key,name:string:required"})
    void anOperationColumnDeletesRowsThatWereLoadedEarlier(String columns, TestKafka kafka) throws Exception {
        String table = loadedTable(columns);
        feed(WITH_OPERATION, fromKafka(kafka, "D|1", "U|2|hidden", "I|4|a", "U|4|b") + READS_OPERATION);
        run("CREATE TABLE t (op STRING) WITH (%s) LIKE k.db.%s".formatted(WRITES_OPERATION, table));

        run("INSERT INTO t SELECT id, name, CASE WHEN name <> 'hidden' THEN op ELSE 'D' END FROM feed");

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(3, "loaded"), row(4, "b"));
    }

    @Test
    void aCopyThatWouldMissSuchDeletesIsRefusedUnlessThatIsAccepted(TestKafka kafka) throws Exception {
        String table = loadedTable("id:int32:key,name:string");
        feed(KEYED, fromKafka(kafka, "D|1", "I|2|a", "D|2"));
        String insert = "INSERT INTO k.db." + table + " %s SELECT * FROM feed WHERE name <> 'hidden'";

        assertThatThrownBy(() -> run(insert.formatted(""))).hasStackTraceContaining("'sink.operation-column'");
        run(insert.formatted("/*+ OPTIONS('sink.keep-unread-rows' = 'true') */"));

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, "loaded"), row(3, "loaded"));
    }

    @Test
    void operationsThatCouldChangePlacesOrAreUnknownAreRefused(TestKafka kafka) {
        feed(WITH_OPERATION, fromKafka(kafka, "I|1|a") + READS_OPERATION);
        declare("t", WITH_OPERATION, table("id:int32:key,name:string"), WRITES_OPERATION);

        assertThatThrownBy(() -> run("INSERT INTO t SELECT a.* FROM feed a JOIN feed b ON a.name = b.name"))
                .hasStackTraceContaining("'sink.version-column'");
        assertThatThrownBy(() -> run("INSERT INTO t VALUES ('X', 1, 'a')"))
                .hasStackTraceContaining("Column 'op' holds 'X'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " NOT NULL"})
    void aDeleteNeedsNoValueForARequiredColumn(String constraint, TestKafka kafka) throws Exception {
        String table = table("id:int32:key,name:string:required");
        feed(KEYED + constraint, fromKafka(kafka, "I|7|a", "I|8|b", "D|7"));

        run("INSERT INTO k.db.%s SELECT * FROM feed".formatted(table));

        assertThat(kudu.rows(table)).containsExactly(row(8, "b"));
    }

    @Test
    void anAddedRowStillNeedsAValueForAColumnThatIsDeclaredNotNull(TestKafka kafka) throws Exception {
        String table = table("id:int32:key,name:string");
        feed(KEYED, fromKafka(kafka, "I|7|\\N", "I|8|b"));
        declare("t", KEYED + " NOT NULL", table, "'sink.keep-unread-rows' = 'true'");

        assertThatThrownBy(() -> run("INSERT INTO t SELECT * FROM feed"))
                .hasStackTraceContaining("Column 'name' is NOT NULL");
        sql.getConfig().set("table.exec.sink.not-null-enforcer", "DROP");
        run("INSERT INTO t SELECT * FROM feed");

        assertThat(kudu.rows(table)).containsExactly(row(8, "b"));
    }

    @Test
    void aTableMayHaveKafkasMetadataAndKey(TestKafka kafka) throws Exception {
        String table = table("id:int32:key,n:int32,sender:string,place:int64");
        String topic = kafka.newTopic("feed", 1);
        kafka.send(Stream.of("I|1|10", "I|2|20", "D|1").map(line -> new ProducerRecord<>(topic, "shop", line)));
        feed(
                "sender STRING, id INT PRIMARY KEY NOT ENFORCED, n INT NOT NULL, place BIGINT METADATA FROM 'offset' VIRTUAL",
                fromTopic(kafka, topic)
                        + ", 'key.format' = 'raw', 'key.fields' = 'sender', 'value.fields-include' = 'EXCEPT_KEY'");

        run("INSERT INTO k.db.%s SELECT id, n, sender, place FROM feed".formatted(table));

        assertThat(kudu.rows(table)).containsExactly(row(2, 20, "shop", 1L));
    }

    @Test
    void anAbortedTransactionIsNotApplied(TestKafka kafka) throws Exception {
        String table = table("id:int32:key,name:string");
        String topic = kafka.newTopic("feed", 1);
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.servers(), "transactional.id", topic),
                new StringSerializer(),
                new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "I|1|aborted")).get();
            producer.abortTransaction();
        }
        kafka.send(topic, "I|2|sent");
        Await.until("the transaction has ended", () -> kafka.read(topic).size() == 1);
        feed(KEYED, fromTopic(kafka, topic));

        run("INSERT INTO k.db.%s SELECT * FROM feed".formatted(table));

        assertThat(kudu.rows(table)).containsExactly(row(2, "sent"));
    }

    @Test
    void aFolderIsReadInOrderOrRefused() throws Exception {
        String table = table("id:int32:key,name:string");
        for (int file = 1; file <= 9; file++) {
            Files.writeString(folder.resolve("file" + file), "U|1|file " + file);
        }
        feed(KEYED, fromFolder("filesystem"));
        String insert = "INSERT INTO k.db.%s SELECT * FROM feed".formatted(table);

        assertThatThrownBy(() -> run(insert)).hasStackTraceContaining("'connector' = 'cdc-files'");
        run("ALTER TABLE feed SET ('connector' = 'cdc-files')");
        run(insert);

        assertThat(kudu.rows(table)).containsExactly(row(1, "file 9"));
    }

    @Test
    void aWatchedFolderGivesItsLaterFiles() throws Exception {
        String table = table("id:int32:key,name:string");
        Files.writeString(folder.resolve("1"), "I|1|a\nI|2|b");
        feed(WITH_OPERATION, fromFolder("cdc-files") + ", 'source.monitor-interval' = '50 ms'" + READS_OPERATION);
        declare("t", WITH_OPERATION, table, WRITES_OPERATION);
        JobClient job = sql.executeSql("INSERT INTO t SELECT * FROM feed")
                .getJobClient()
                .orElseThrow();
        LocalFlink.awaitWhileRunning(
                job, "the first file is applied", () -> kudu.rows(table).size() == 2);

        Files.move(Files.writeString(folder.resolve(".2"), "D|1"), folder.resolve("2"));

        LocalFlink.awaitWhileRunning(
                job, "the second is", () -> kudu.rows(table).equals(List.of(row(2, "b"))));
        LocalFlink.cancel(job);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka", "filesystem", "cdc-files"})
    void aBadLineIsSetAsideInTheFormatsFolder(String connector, TestKafka kafka, @TempDir Path letters)
            throws Exception {
        String table = table("id:int32:key,name:string");
        String lines = "I|1|a\nI|x|b\nI|3|c";
        Files.writeString(folder.resolve("feed"), lines);
        feed(
                KEYED,
                (connector.equals("kafka") ? fromKafka(kafka, lines) : fromFolder(connector))
                        + ", 'delimited-cdc.dead-letters.folder' = '%s'".formatted(letters));

        run("INSERT INTO k.db.%s SELECT * FROM feed".formatted(table));

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, "a"), row(3, "c"));
        assertThat(DeadLetterFolder.at(letters.toString()).read())
                .singleElement()
                .satisfies(letter -> assertThat(letter.inputText()).isEqualTo("I|x|b"))
                .satisfies(letter -> assertThat(letter.reason()).contains("column 'id'"));
    }

    @Test
    void theParsersSettingsForOddFilesApply() throws Exception {
        Files.writeString(
                folder.resolve("feed"),
                "A title\nid|extra|born|seen|sent\n1|x|0000-00-00|2024-03-01 16:00:01.6048053|1709287200000");
        feed(
                "id INT, born DATE, seen TIMESTAMP(6), sent TIMESTAMP(3)",
                fromFolder("cdc-files")
                        + Stream.of(
                                        "fields' = 'columns",
                                        "header' = 'true",
                                        "skip-lines' = '1",
                                        "skip-columns' = 'extra",
                                        "zero-dates' = 'null",
                                        "cut-fractions' = 'true",
                                        "pattern.sent' = 'epoch-millis")
                                .map(", 'delimited-cdc.%s'"::formatted)
                                .collect(joining()));

        assertThat(query("SELECT * FROM feed"))
                .containsExactly(row(
                        1,
                        null,
                        LocalDateTime.parse("2024-03-01T16:00:01.604805"),
                        LocalDateTime.parse("2024-03-01T10:00")));
    }

    @ParameterizedTest
    @CsvSource({
        "accept-new-columns, true, Unsupported options",
        "missing, x, Unsupported options",
        "tombstones, delete, cannot delete by a tombstone",
        "key-columns, id, set both",
        "operation-column, name, declare no PRIMARY KEY"
    })
    void aSettingThatCannotWorkIsRefused(String name, String value, String reason, TestKafka kafka) {
        feed(KEYED, fromTopic(kafka, "unread") + ", 'delimited-cdc.%s' = '%s'".formatted(name, value));

        assertThatThrownBy(() -> sql.explainSql("SELECT * FROM feed")).hasStackTraceContaining(reason);
    }

    @Test
    void aTombstoneFailsTheJobUntilItsMeaningIsChosen(TestKafka kafka) throws Exception {
        String table = table("id:int32:key,name:string");
        feed(KEYED, fromKafka(kafka, null, "I|1|a"));
        String insert = "INSERT INTO k.db." + table + " SELECT * FROM feed";

        assertThatThrownBy(() -> run(insert)).hasStackTraceContaining("'delimited-cdc.tombstones' = 'skip'");
        run(insert + " /*+ OPTIONS('delimited-cdc.tombstones' = 'skip') */");

        assertThat(kudu.rows(table)).containsExactly(row(1, "a"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT op, id, name FROM feed WHERE name <> 'hidden'",
                "SELECT f.op, f.id, f.name FROM feed f JOIN names FOR SYSTEM_TIME AS OF f.seen n ON f.name = n.name"
            })
    void aStatementThatCouldDropADeleteIsRefusedUnlessThatIsAccepted(String select, TestKafka kafka) throws Exception {
        String table = loadedTable("id:int32:key,name:string");
        String names = table("name:string:key");
        kudu.upsert(names, Stream.of(row("new")));
        feed(WITH_OPERATION + ", seen AS PROCTIME()", fromKafka(kafka, "D|1", "U|2|new") + READS_OPERATION);
        declare("names", "name STRING", names);
        declare("t", WITH_OPERATION, table, WRITES_OPERATION);

        assertThatThrownBy(() -> run("INSERT INTO t " + select)).hasStackTraceContaining("CASE WHEN");
        run("INSERT INTO t /*+ OPTIONS('sink.allow-filters' = 'true') */ " + select);

        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, "loaded"), row(2, "new"), row(3, "loaded"));
    }

    @Test
    void operationsMayBeUnitedOnlyFromDifferentSources(TestKafka kafka) throws Exception {
        String table = loadedTable("id:int32:key,name:string");
        feed(WITH_OPERATION, fromKafka(kafka, "D|1") + READS_OPERATION);
        run("CREATE TABLE more WITH (%s) LIKE feed (OVERWRITING OPTIONS)".formatted(fromKafka(kafka, "D|2")));
        declare("t", WITH_OPERATION, table, WRITES_OPERATION);

        assertThatThrownBy(
                        () -> run(
                                "INSERT INTO t SELECT * FROM feed WHERE op = 'D' UNION ALL SELECT op, id, UPPER(name) FROM feed WHERE op <> 'D'"))
                .hasStackTraceContaining("can change places");
        run("INSERT INTO t SELECT * FROM feed UNION ALL SELECT * FROM more");

        assertThat(kudu.rows(table)).containsExactly(row(3, "loaded"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            id INT, name STRING                          | add PRIMARY KEY (`id`)
            id INT PRIMARY KEY NOT ENFORCED, name STRING | drops the delete of such a row
            """)
    void aCompiledPlanIsCheckedAsItsStatementIs(String columns, String reason, TestKafka kafka) throws Exception {
        feed(KEYED, fromKafka(kafka, "D|1"));
        declare("t", columns, loadedTable("id:int32:key,name:string"));

        assertThatThrownBy(() -> runCompiled("INSERT INTO t SELECT * FROM feed WHERE name <> 'hidden'"))
                .hasStackTraceContaining(reason);
    }

    @Test
    void aCompiledPlanThatIsWrongOnlyForChangesWritesInsertsAndFailsAtTheFirstChange() throws Exception {
        String table = table("id:int32:key,n:int64");
        declare("t", "id INT, n BIGINT", table, "'sink.dead-letters.folder' = '%s'".formatted(folder));
        String united = "(SELECT 1 AS id UNION ALL SELECT 2 UNION ALL SELECT 2)";

        runCompiled("INSERT INTO t SELECT id, 7 FROM " + united);
        assertThat(kudu.rows(table)).containsExactlyInAnyOrder(row(1, 7L), row(2, 7L));

        assertThatThrownBy(() -> runCompiled("INSERT INTO t SELECT id, COUNT(*) FROM %s GROUP BY id".formatted(united)))
                .hasStackTraceContaining("add PRIMARY KEY (`id`)");
    }

    private void runCompiled(String statement) throws Exception {
        sql.executePlan(PlanReference.fromJsonString(
                        sql.compilePlanSql(statement).asJsonString()))
                .await();
    }
}
