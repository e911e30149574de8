package dev.sluice.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.sluice.core.DeadLetter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Records which changes replays have written, since their letters are never removed. Each line has a hash of the
 * letter, and a hash of the change's table and operation.
 */
final class ReplayLog {
    private static final int HASH_CHARACTERS = 32;

    private final Path file;
    private final Set<String> lines;
    private final Set<String> letters;

    ReplayLog(Path folder) throws IOException {
        file = folder.resolve("replayed-letters-v1");
        lines = new HashSet<>(Files.exists(file) ? Files.readAllLines(file) : List.of());
        letters = lines.stream().map(line -> line.replaceFirst(" .*", "")).collect(Collectors.toSet());
    }

    boolean has(LetterChanges.Held held) {
        return lines.contains(lineOf(held));
    }

    boolean hasAnyOf(DeadLetter letter) {
        return letters.contains(hash(letter.toJson()));
    }

    void add(Collection<LetterChanges.Held> written) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(
                file,
                written.stream().map(ReplayLog::lineOf).toList(),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    private static String lineOf(LetterChanges.Held held) {
        return hash(held.letter().toJson()) + " "
                + hash(held.change().table() + " " + held.change().operation());
    }

    private static String hash(String text) {
        return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, HASH_CHARACTERS);
    }
}
