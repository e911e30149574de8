package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.settings.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka and state folders hold these names and hashes, so a change to one would make a job repeat its work. */
class StoredNamesTest {
    @Test
    void theDefaultGroup() throws IOException {
        Job job = new RouteJob();
        Settings settings = Settings.load(job.settings(), null, new Properties(), Map.of(), List.of());

        assertThat(ConsumerGroup.of(job, settings)).isEqualTo("sluice-route-default_topic-99196c21");
    }

    @Test
    void theLogOfReplayedLetters(@TempDir Path folder) throws IOException {
        Origin origin = Origin.kafka("items", 0, 7).atLine(1);
        DeadLetter letter = new DeadLetter("cdc-parser", "bad", origin, "N|1".getBytes(UTF_8), Instant.EPOCH);
        Change change = new Change(Operation.UPSERT, PackedRow.of(TableSchema.parse("t", "id:int32:key"), 1), origin);

        new ReplayLog(folder).add(List.of(new LetterChanges.Held(letter, change, false)));

        assertThat(Files.readAllLines(folder.resolve("replayed-letters-v1")))
                .containsExactly("1e2813d4817af601ef2f7f055a63fc9a 5fdf8a225d2f48a0af03987bb25c5f6a");
    }
}
