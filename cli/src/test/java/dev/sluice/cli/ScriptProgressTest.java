package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScriptProgressTest {
    @Test
    void theFirstVersionStaysReadable(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("progress"), "1\n5\n2 4\n");

        assertThat(ScriptProgress.read(folder)).contains(new ScriptProgress(5, List.of(2, 4)));
    }
}
