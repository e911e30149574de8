package dev.sluice.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** Runs the short-lived programs that fetch and prepare the servers. */
final class Commands {
    private static final int SHOWN_LINES = 15;

    private Commands() {}

    /** Runs a command to its end and returns its output, or throws with the last of it if the command fails. */
    static String run(Path folder, List<String> command) {
        Path log = folder.resolve("commands.log");
        int status = Await.unchecked(() -> new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start()
                .waitFor());
        if (status != 0) {
            throw new IllegalStateException("%s ended with status %d. %s".formatted(command.get(0), status, tail(log)));
        }
        return read(log);
    }

    static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    static String read(Path log) {
        return Await.unchecked(() -> new String(Files.readAllBytes(log), UTF_8));
    }

    static String tail(Path log) {
        List<String> lines = read(log)
                .lines()
                .filter(line -> !line.matches("\\s+(at|\\.{3}) .*"))
                .toList();
        return "Its output ends:\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - SHOWN_LINES), lines.size()));
    }

    static Path newFolder(String prefix) {
        return Await.unchecked(() -> Files.createTempDirectory(prefix));
    }

    static void delete(Path folder) {
        try {
            FileUtils.deleteDirectory(folder.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
