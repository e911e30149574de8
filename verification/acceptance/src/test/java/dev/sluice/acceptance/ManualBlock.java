package dev.sluice.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * One block of Java in the README or the manual.
 *
 * @param name the page and the block's number on it, as in {@code kudu_sink_2}
 */
record ManualBlock(String name, String code) {
    private static final Pattern BLOCK = Pattern.compile("```java\\n(.*?)```", Pattern.DOTALL);
    private static final Pattern VARIABLE = Pattern.compile("(?m)^[A-Z][\\w<>, ]* (\\w+) =");
    private static final String IMPORTS = Stream.of(
                    "dev.sluice.cdc",
                    "dev.sluice.core",
                    "dev.sluice.core.options",
                    "dev.sluice.dimension",
                    "dev.sluice.kudu",
                    "dev.sluice.router",
                    "dev.sluice.sink",
                    "dev.sluice.source",
                    "dev.sluice.sql",
                    "dev.sluice.testkit",
                    "java.io",
                    "java.math",
                    "java.nio.file",
                    "java.time",
                    "java.util",
                    "org.apache.flink.api.common.eventtime",
                    "org.apache.flink.api.common.functions",
                    "org.apache.flink.configuration",
                    "org.apache.flink.metrics",
                    "org.apache.flink.streaming.api.datastream",
                    "org.apache.flink.streaming.api.environment",
                    "org.junit.jupiter.api",
                    "org.junit.jupiter.api.extension",
                    "static dev.sluice.router.Rule",
                    "static java.time.Duration")
            .map(name -> "import " + name + ".*;")
            .collect(joining());

    static List<ManualBlock> all() throws IOException {
        List<ManualBlock> blocks = new ArrayList<>();
        for (Path page : Project.manual()) {
            String prefix = page.getFileName().toString().replace(".md", "_").replace('-', '_');
            List<String> codes = BLOCK.matcher(Files.readString(page))
                    .results()
                    .map(block -> block.group(1))
                    .toList();
            IntStream.range(0, codes.size()).forEach(i -> blocks.add(new ManualBlock(prefix + (i + 1), codes.get(i))));
        }
        return blocks;
    }

    /**
     * Compiles the blocks as subclasses of {@link ManualContext}, and returns those by name. They are defined in the tests' own class
     * loader, where a local Flink finds them.
     *
     * @param replacements what stands for each address and path that the manual makes up
     */
    static Map<String, Class<?>> compile(List<ManualBlock> blocks, Map<String, String> replacements, Path folder)
            throws IOException, IllegalAccessException {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", folder.toString()));
        for (ManualBlock block : blocks) {
            String source = block.asSource();
            for (Map.Entry<String, String> replacement : replacements.entrySet()) {
                source = source.replace(replacement.getKey(), replacement.getValue());
            }
            arguments.add(Files.writeString(folder.resolve(block.name + ".java"), source)
                    .toString());
        }
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        int status = ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments.toArray(String[]::new));
        assertThat(status).as(errors.toString(UTF_8)).isZero();

        Map<String, Class<?>> classes = new HashMap<>();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".class")).toList()) {
                classes.put(
                        file.getFileName().toString().replace(".class", ""),
                        MethodHandles.lookup().defineClass(Files.readAllBytes(file)));
            }
        }
        return classes;
    }

    /** A class is nested as it is. Statements become {@code run}, which then hands over each variable that they declared. */
    private String asSource() {
        String handOver = VARIABLE.matcher(code)
                .results()
                .map(variable -> "declared.put(\"%s\", %1$s);".formatted(variable.group(1)))
                .collect(joining());
        String members = code.matches("(?s)(@|public class).*")
                ? "static " + code
                : "@Override void run() throws Exception {\n" + code + handOver + "}";
        return "package %s; %s class %s extends ManualContext {\n%s}"
                .formatted(getClass().getPackageName(), IMPORTS, name, members);
    }

    @Override
    public String toString() {
        return name;
    }
}
