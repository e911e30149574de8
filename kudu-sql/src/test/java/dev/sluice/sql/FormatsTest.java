package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Joiner;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKafka;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.table.api.StatementSet;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

@Tag(LocalFlink.EVERY_FLINK)
class FormatsTest extends SqlTestBase {
    private static final Path SAMPLES = Path.of(System.getProperty("sluice.samples"), "flink");
    private static final String ITEMS =
            "CREATE TABLE feed (id INT PRIMARY KEY NOT ENFORCED, name STRING, born DATE) WITH ('format' = 'delimited-cdc', %s)";

    static boolean samplesArePresent() {
        return Files.isDirectory(SAMPLES);
    }

    @Test
    @EnabledIf("samplesArePresent")
    void flinksOwnChangeFormatsGiveTheExpectedTables(TestKafka kafka) throws Exception {

        Map<String, String> tables = new TreeMap<>();
        StatementSet inserts = sql.createStatementSet();
        for (String file : List.of(
                "canal-data",
                "maxwell-data",
                "ogg-data",
                "debezium-data-schema-exclude",
                "debezium-data-schema-include",
                "debezium-postgres-data-schema-exclude",
                "debezium-postgres-data-schema-include")) {
            String table = table("id:int32:key,name:string,description:string,weight:decimal(10,3)");
            tables.put(file, table);
            run(
                    "CREATE TABLE %s (id INT NOT NULL, name STRING, description STRING, weight DECIMAL(10,3)) WITH ('format' = '%s-json', %s%s)"
                            .formatted(
                                    table,
                                    file.substring(0, file.indexOf('-')),
                                    fromKafka(
                                            kafka,
                                            Files.readAllLines(SAMPLES.resolve(file + ".txt"))
                                                    .toArray(String[]::new)),
                                    file.endsWith("include") ? ", 'debezium-json.schema-include' = 'true'" : ""));
            inserts.addInsertSql("INSERT INTO k.db.%1$s SELECT * FROM %1$s".formatted(table));
        }

        inserts.execute().await();

        for (var table : tables.entrySet()) {
            List<String> expected = Files.readAllLines(SAMPLES.resolve(
                    table.getKey().matches("(canal|maxwell).*")
                            ? "expected-products-canal-maxwell.csv"
                            : "expected-products.csv"));
            assertThat(kudu.rows(table.getValue()).stream()
                            .map(cells -> Joiner.on(',').useForNull("").join(cells.subList(0, 3)) + ","
                                    + ((BigDecimal) cells.get(3))
                                            .stripTrailingZeros()
                                            .toPlainString()))
                    .as(table.getKey())
                    .containsExactlyInAnyOrderElementsOf(expected.subList(1, expected.size()));
        }
    }

    @Test
    void delimitedMessagesReachKudu(TestKafka kafka) throws Exception {
        String table = table("id:int32:key,name:string,born:date");
        run(ITEMS.formatted(
                "'delimited-cdc.delimiter' = '::', 'delimited-cdc.tombstones' = 'skip', 'delimited-cdc.pattern.born' = 'dd/MM/yyyy', "
                        + fromKafka(kafka, "I::1::a::02/01/2024\nI::2::b::", null, "u::1::A::03/01/2024", "D::2")));

        run("INSERT INTO k.db.%s SELECT * FROM feed".formatted(table));

        assertThat(kudu.rows(table)).containsExactly(row(1, "A", LocalDate.of(2024, 1, 3)));
    }

    @Test
    void aFileIsReadWholeAndItsErrorsNameIt(@TempDir Path folder) throws Exception {
        String table = table("id:int32:key,name:string");
        Path file = Files.writeString(
                folder.resolve("feed.csv"), "I,1,\"two\nlines\",\nI,2,b,2024-01-01\nD,2,b,2024-01-01\n");
        run(ITEMS.formatted(
                "'connector' = 'filesystem', 'path' = '%s', 'delimited-cdc.dialect' = 'aws-dms'".formatted(file)));
        String insert = "INSERT INTO k.db.%s /*+ OPTIONS('sink.keep-unread-rows' = 'true') */ SELECT id, name FROM feed"
                .formatted(table);

        run(insert);
        assertThat(kudu.rows(table)).containsExactly(row(1, "two\nlines"));

        Files.writeString(file, "I,x,a,");
        assertThatThrownBy(() -> run(insert)).hasStackTraceContaining("feed.csv, line 1: column 'id'");
    }

    @Test
    void aRequiredColumnThatTheFeedLacksIsRefused(@TempDir Path folder) throws Exception {
        run(
                "CREATE TABLE feed (id INT PRIMARY KEY NOT ENFORCED, n INT NOT NULL) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'delimited-cdc', 'delimited-cdc.columns' = 'id')"
                        .formatted(Files.writeString(folder.resolve("feed"), "I|1")));

        assertThatThrownBy(() -> run("INSERT INTO k.db.%s SELECT * FROM feed".formatted(table("id:int32:key,n:int32"))))
                .hasStackTraceContaining("[id, n] are declared NOT NULL");
    }
}
