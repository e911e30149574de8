package dev.sluice.cli;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * How far a SQL script has come, by the numbers of its statements. It is stored beside the checkpoints as three lines:
 * the format's version, {@code running} and {@code done}.
 *
 * @param running the statement to which the checkpoints belong
 * @param done the earlier statements that must not run again
 */
record ScriptProgress(int running, Collection<Integer> done) {
    private static final String FILE = "progress";
    private static final String VERSION = "1";

    static Optional<ScriptProgress> read(Path folder) throws IOException {
        Path file = folder.resolve(FILE);
        if (!Files.exists(file)) {
            return Optional.empty();
        }
        List<String> lines = Files.readAllLines(file);
        checkState(
                lines.size() == 3 && lines.get(0).equals(VERSION),
                "Cannot read %s; resume with the Sluice that wrote it, or delete its folder",
                file);
        return Optional.of(new ScriptProgress(
                Integer.parseInt(lines.get(1)),
                Splitter.on(' ')
                        .omitEmptyStrings()
                        .splitToStream(lines.get(2))
                        .map(Integer::valueOf)
                        .toList()));
    }

    void write(Path folder) throws IOException {
        Files.write(
                folder.resolve(FILE),
                List.of(VERSION, Integer.toString(running), Joiner.on(' ').join(done)));
    }
}
