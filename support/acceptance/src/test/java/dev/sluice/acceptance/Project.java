package dev.sluice.acceptance;

import com.google.common.collect.MoreCollectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the project's own files. */
final class Project {
    static final Path ROOT = Path.of(System.getProperty("sluice.root"));
    /** The tag of tests that take minutes. */
    static final String SLOW = "slow";

    private Project() {}

    static Path shadedJarOf(String module) throws IOException {
        try (Stream<Path> files = Files.list(ROOT.resolve(module).resolve("target"))) {
            return files.filter(file -> file.toString().endsWith("-shaded.jar")).collect(MoreCollectors.onlyElement());
        }
    }
}
