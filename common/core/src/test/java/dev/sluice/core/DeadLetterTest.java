package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeadLetterTest {
    private static DeadLetter letterAt(int second) {
        return new DeadLetter(
                "stage", "why", Origin.of("file").atLine(4), "a\nb".getBytes(UTF_8), Instant.ofEpochSecond(second));
    }

    @Test
    void lettersAreInTheFolderOnceFlushedAndTheBudgetRenews(@TempDir Path path) throws IOException {
        DeadLetterFolder folder = DeadLetterFolder.at(path.resolve("letters").toString());
        try (DeadLetterQueue queue = DeadLetterQueue.Policy.of(folder, new ErrorBudget(2, Duration.ofSeconds(10)))
                .open(new UnregisteredMetricsGroup())) {
            for (int second : new int[] {0, 1, 10, 11}) {
                queue.accept(letterAt(second));
            }
            assertThatThrownBy(() -> queue.accept(letterAt(12)))
                    .hasMessageContainingAll("budget of 2", "file, line 4: why");
            queue.flush();
            assertThat(folder.read()).containsExactly(letterAt(0), letterAt(1), letterAt(10), letterAt(11));
        }
    }
}
