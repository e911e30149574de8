package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testkit.LocalFlink;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The options that SQL has only because the builders have them. */
@Tag(LocalFlink.EVERY_FLINK)
class BuilderOptionsTest extends SqlTestBase {
    @TempDir
    Path folder;

    @Test
    void theSinksErrorBudgetAndCellSize() {
        declare(
                "t",
                "id INT PRIMARY KEY NOT ENFORCED, name STRING",
                table("id:int32:key,name:string"),
                "'sink.parallelism' = '1'",
                "'sink.max-cell-bytes' = '4'",
                "'sink.dead-letters.per-hour' = '1'",
                "'sink.dead-letters.folder' = '" + folder + "'");

        assertThatThrownBy(() -> run("INSERT INTO t VALUES (1, 'too long'), (2, 'longer still')"))
                .hasStackTraceContaining("error budget of 1 dead letters");
    }

    @Test
    void theFormatsErrorBudget() throws Exception {
        Path feed = Files.writeString(folder.resolve("feed"), "I|x\nI|y");
        run(
                "CREATE TABLE feed (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'cdc-files', 'path' = '%s', 'format' = 'delimited-cdc', 'delimited-cdc.dead-letters.folder' = '%s', 'delimited-cdc.dead-letters.per-hour' = '1')"
                        .formatted(feed, folder.resolve("letters")));

        assertThatThrownBy(() -> query("SELECT * FROM feed")).hasStackTraceContaining("error budget of 1 dead letters");
    }

    @Test
    void aNullCanLeaveItsCellAloneAndABareNumberIsMilliseconds() throws Exception {
        String table = table("id:int32:key,a:string,b:string");
        kudu.upsert(table, Stream.of(row(1, "kept", "old")));
        declare(
                "t",
                "id INT PRIMARY KEY NOT ENFORCED, a STRING, b STRING",
                table,
                "'sink.nulls-are-missing' = 'true'",
                "'sink.flush-interval' = '100'");
        run("INSERT INTO t VALUES (1, CAST(NULL AS STRING), 'new')");

        assertThat(kudu.rows(table)).containsExactly(row(1, "kept", "new"));
        assertThatThrownBy(() -> run("INSERT INTO t SELECT id + 1, MAX(a), MAX(b) FROM t GROUP BY id + 1"))
                .hasStackTraceContaining("a value that became null would stay");
    }

    @Test
    void aLocalityMayBeSpeltAsInASettingsFile() throws Exception {
        String table = table("id:int32:key");
        kudu.upsert(table, Stream.of(row(1)));
        declare("hyphen", "id INT", table, "'kudu.scan.locality' = 'closest-replica'");
        declare("wrong", "id INT", table, "'kudu.scan.locality' = 'nearest'");

        assertThat(query("SELECT * FROM hyphen")).containsExactly(row(1));
        assertThatThrownBy(() -> query("SELECT * FROM wrong")).hasStackTraceContaining("kudu.scan.locality=nearest");
    }

    @Test
    void aWrongValueIsNamedAsItWasTyped() {
        declare("t", "id INT PRIMARY KEY NOT ENFORCED", table("id:int32:key"), "'sink.max-buffer-size' = '0'");

        assertThatThrownBy(() -> run("INSERT INTO t VALUES (1)"))
                .hasStackTraceContaining("Cannot use sink.max-buffer-size=0");
    }
}
