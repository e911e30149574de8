package dev.sluice.acceptance;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the project's own files. */
final class Project {
    static final Path ROOT = Path.of(System.getProperty("sluice.root"));
    /** The tag of tests that take minutes. */
    static final String SLOW = "slow";

    private Project() {}

    /** Returns the README and the pages of the manual. */
    static List<Path> manual() throws IOException {
        try (Stream<Path> files = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            files.filter(file -> file.toString().endsWith(".md"))
                                    .sorted())
                    .toList();
        }
    }

    static Path shadedJarOf(String module) throws IOException {
        try (Stream<Path> files = Files.list(ROOT.resolve(module).resolve("target"))) {
            // Jars of earlier versions stay until the next clean.
            return files.filter(file -> file.toString().endsWith("-shaded.jar"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()))
                    .orElseThrow();
        }
    }
}
