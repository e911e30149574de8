package dev.sluice.testkit;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;

/** Keeps the servers' programs in the user's cache folder, fetched once through the user's own Maven and apt. */
final class Downloads {
    private static final String POM = """
            <project>
              <modelVersion>4.0.0</modelVersion>
              <groupId>dev.sluice</groupId>
              <artifactId>download</artifactId>
              <version>1</version>
              <dependencies>%s</dependencies>
            </project>
            """;

    /** A private apt state leaves the system's own untouched, and needs no root. */
    private static final String UNPACK_DEBIAN = """
            set -e
            target=$1 architecture=$2
            shift 2
            mkdir -p apt/lists/partial apt/cache/archives/partial "$target"
            : >apt/status
            private_apt() {
              apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures::=$architecture" \\
                -o "Dir::Cache=$PWD/apt/cache" -o "Dir::State::Lists=$PWD/apt/lists" \\
                -o "Dir::State::status=$PWD/apt/status" -o "APT::Sandbox::User=$(id -un)" "$@"
            }
            private_apt update
            private_apt download "$@"
            for package in *.deb; do dpkg -x "$package" "$target"; done
            rm -r apt ./*.deb
            """;

    private Downloads() {}

    /** Fills an empty folder. */
    interface Filler {
        void fill(Path folder) throws IOException;
    }

    /** Returns the named cache folder. It is filled aside and renamed, so it is whole even if two JVMs race. */
    static Path cached(String name, Filler filler) {
        String configured = System.getenv("XDG_CACHE_HOME");
        Path root = Strings.isNullOrEmpty(configured)
                ? Path.of(System.getProperty("user.home"), ".cache")
                : Path.of(configured);
        Path folder = root.resolve("sluice").resolve(name).toAbsolutePath();
        if (Files.isDirectory(folder)) {
            return folder;
        }
        Path unfinished = folder.resolveSibling(name + ".unfinished-" + UUID.randomUUID());
        try {
            filler.fill(Files.createDirectories(unfinished));
            Files.move(unfinished, folder, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            if (!Files.isDirectory(folder)) {
                throw new UncheckedIOException("Cannot fill " + folder, e);
            }
        } finally {
            Commands.delete(unfinished);
        }
        return folder;
    }

    /**
     * Runs a goal of Maven's dependency plugin on artifacts, given as {@code group:name:version[:classifier]}, and what
     * they need, with the folder as its output.
     */
    static void maven(Path folder, String goal, List<String> artifacts) throws IOException {
        Files.writeString(
                folder.resolve("pom.xml"),
                POM.formatted(artifacts.stream()
                        .map(artifact ->
                                "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version><classifier>%s</classifier></dependency>"
                                        .formatted(Splitter.on(':')
                                                .splitToList(artifact + ":")
                                                .toArray()))
                        .collect(joining())));
        Commands.run(
                folder,
                List.of(
                        "mvn",
                        "--batch-mode",
                        "--quiet",
                        "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:" + goal,
                        "-DoutputDirectory=" + folder));
    }

    static void debian(Path folder, String target, String architecture, String... packages) {
        Commands.run(
                folder,
                ImmutableList.<String>builder()
                        .add("sh", "-c", UNPACK_DEBIAN, "sh", target, architecture)
                        .add(packages)
                        .build());
    }
}
