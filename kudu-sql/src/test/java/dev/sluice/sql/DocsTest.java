package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DocsTest extends SqlTestBase {
    private static final Path MANUAL = Path.of("../docs/kudu-sql.md");

    @Test
    void theManualListsExactlyTheOptions() throws IOException {
        String manual = Files.readString(MANUAL);
        String table = manual.substring(manual.indexOf("## Options"), manual.indexOf("## Moving"));

        assertThat(table.lines()
                        .filter(line -> line.startsWith("| `"))
                        .flatMap(line -> Pattern.compile("`([^`]+)`")
                                .matcher(line.substring(0, line.indexOf(" | ")))
                                .results())
                        .map(name -> name.group(1)))
                .containsExactlyInAnyOrderElementsOf(
                        KuduOptions.ALL.stream().map(ConfigOption::key).toList());
    }

    @Test
    @Tag("slow")
    void theManualsExampleReplicatesAFolder(@TempDir Path folder) throws Exception {
        String table = table("id:int64:key,name:string,price:decimal(9,2)");
        kudu.upsert(table, Stream.of(row(1L, "deleted", null), row(2L, "free", null)));
        Files.writeString(folder.resolve("feed"), "D|1\nU|2|free|0\nI|3|bolt|0.25");
        String manual = Files.readString(MANUAL);
        int start = manual.indexOf("CREATE TABLE changes");

        for (String statement : Splitter.on(';').split(manual.substring(start, manual.indexOf(";\n```", start)))) {
            run(statement
                    .replace("'items'", "'" + folder + "'")
                    .replace("items", table)
                    .replace("127.0.0.1:7051", kudu.masters()));
        }

        assertThat(kudu.rows(table)).containsExactly(row(3L, "bolt", new BigDecimal("0.25")));
    }
}
