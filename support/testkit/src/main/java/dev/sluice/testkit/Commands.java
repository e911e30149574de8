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

    /** Runs a command to its end, and throws with its last output if it fails. */
    static void run(Path folder, List<String> command) {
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
    }

    static String tail(Path log) {
        List<String> lines = Await.unchecked(() -> new String(Files.readAllBytes(log), UTF_8))
                .lines()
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
