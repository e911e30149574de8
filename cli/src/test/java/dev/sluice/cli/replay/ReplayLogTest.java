package dev.sluice.cli.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** State folders hold these hashes, so a change to them would make a replay repeat its work. */
class ReplayLogTest {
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
