package dev.sluice.versions;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.util.ChildFirstClassLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionCheckTest {
    @TempDir
    Path classes;

    private void add(String knownClass, String... description) throws IOException {
        Path file = classes.resolve("dev/sluice/" + knownClass + ".class");
        Files.createDirectories(file.getParent());
        Files.createFile(file);
        if (description.length > 0) {
            Files.write(file.resolveSibling("module.properties"), List.of(description));
        }
    }

    private List<String> conflicts() throws IOException {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
            return VersionCheck.conflictsIn(loader);
        }
    }

    @ParameterizedTest
    @CsvSource({"0.2.1,0", "0.2.10,0", "0.2.2-SNAPSHOT,0", "0.2.0,1", "0.3.1,1", "1.2.1,1"})
    void onlyTheSameOrALaterPatchStandsIn(String core, int conflicts) throws IOException {
        add("core/Change", "version=" + core);
        add("sink/KuduSink", "version=0.7.0", "needs.sluice-core=0.2.1");

        assertThat(conflicts()).hasSize(conflicts);
    }

    @Test
    void aJobsOwnJarCountsAndNotFlinksLibFolder(@TempDir Path job) throws IOException {
        Path lib = classes;
        add("core/Change", "version=0.3.0");
        add("sql/KuduTableFactory", "version=0.3.0", "needs.sluice-core=0.3.0");
        classes = job;
        add("core/Change");
        add("sink/KuduSink", "version=0.3.0", "needs.sluice-core=0.3.0");

        try (URLClassLoader flink = new URLClassLoader(new URL[] {lib.toUri().toURL()}, null);
                URLClassLoader loader = new ChildFirstClassLoader(
                        new URL[] {job.toUri().toURL()}, flink, new String[0], failure -> {})) {
            assertThat(VersionCheck.conflictsIn(loader))
                    .singleElement()
                    .asString()
                    .startsWith("kudu-sink 0.3.0 needs")
                    .endsWith("0.1.0 is present");
        }
    }

    @Test
    void theFirstReleaseIsKnownWithoutItsDescription() throws IOException {
        add("core/Change", "version=0.2.0");
        add("cdc/CdcParser");

        assertThat(conflicts())
                .containsExactly(
                        "cdc-parser 0.1.0 needs sluice-core 0.1.0 or a later patch of it, but 0.2.0 is present");
    }
}
