package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Test;

class DocsTest {
    @Test
    void theManualListsExactlyTheOptions() throws IOException {
        String manual = Files.readString(Path.of("../docs/kudu-sql.md"));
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
}
