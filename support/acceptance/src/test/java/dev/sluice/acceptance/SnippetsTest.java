package dev.sluice.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles each block of Java in the README and the manual, with the names that the text takes as given. */
class SnippetsTest {
    private static final Pattern BLOCK = Pattern.compile("```java\\n(.*?)```", Pattern.DOTALL);
    private static final String IMPORTS = Stream.of(
                    "dev.sluice.cdc",
                    "dev.sluice.core",
                    "dev.sluice.dimension",
                    "dev.sluice.kudu",
                    "dev.sluice.router",
                    "dev.sluice.sink",
                    "dev.sluice.sql",
                    "dev.sluice.testkit",
                    "java.io",
                    "java.time",
                    "java.util",
                    "org.apache.flink.api.common.eventtime",
                    "org.apache.flink.api.common.functions",
                    "org.apache.flink.connector.kafka.source",
                    "org.apache.flink.streaming.api.datastream",
                    "org.apache.flink.streaming.api.environment",
                    "org.apache.flink.table.data",
                    "org.apache.flink.table.types.logical",
                    "org.apache.flink.util",
                    "org.junit.jupiter.api",
                    "org.junit.jupiter.api.extension",
                    "static dev.sluice.router.Rule",
                    "static java.time.Duration")
            .map(name -> "import " + name + ".*;")
            .collect(joining());
    private static final String GIVEN = """
record Event(String userId) {} record User(String name) {} record Enriched(Event event, User user) {} record Visit(long id) {} record Order(String tenant) {}
StreamExecutionEnvironment env; KuduCluster kudu; KuduDimension users; DimensionCache<PackedRow> cache; OutputTag<Event> unknownUsers; RowType rowType;
DataStream<Change> changes; DataStream<Visit> visits; DataStream<org.apache.flink.types.Row> rows; DataStream<String> lines; DataStream<Event> events; DataStream<RowData> rowData;
""";

    @Test
    void everyBlockCompiles(@TempDir Path folder) throws IOException {
        List<String> sources = new ArrayList<>();
        try (Stream<Path> manual = Files.list(Project.ROOT.resolve("docs"))) {
            for (Path page : Stream.concat(Stream.of(Project.ROOT.resolve("README.md")), manual)
                    .toList()) {
                for (String code : BLOCK.matcher(Files.readString(page))
                        .results()
                        .map(block -> block.group(1))
                        .toList()) {
                    String name = page.getFileName().toString().replaceAll("\\W", "_") + sources.size();
                    String members = code.matches("(?s)(@|public class).*")
                            ? code
                            : "void run() throws Exception {\n" + code + "}";
                    sources.add(Files.writeString(
                                    folder.resolve(name + ".java"),
                                    "%s abstract class %s extends RichMapFunction<%2$s.Event, String> {%s\n%s}"
                                            .formatted(IMPORTS, name, GIVEN, members))
                            .toString());
                }
            }
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();

        int status = ToolProvider.getSystemJavaCompiler()
                .run(
                        null,
                        errors,
                        errors,
                        Stream.concat(Stream.of("-proc:none", "-d", folder.toString()), sources.stream())
                                .toArray(String[]::new));

        assertThat(status).as(errors.toString(UTF_8)).isZero();
        assertThat(sources).hasSizeGreaterThan(10);
    }
}
