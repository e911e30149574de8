package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class LongLineTest {
    /** Reads a file as a stream or as one message, and keeps each result as JSON, which takes several times its size. */
    public static void main(String[] arguments) throws IOException {
        Path file = Path.of(arguments[0]);
        ChangeReader reader = Reading.with(arguments[2])
                .schema(TableSchema.parse("t", "id:int32:key,name:string"))
                .build()
                .newReader();
        List<String> kept = new ArrayList<>();
        Consumer<Change> changes = change -> kept.add(change.toString());
        Consumer<DeadLetter> letters = letter -> kept.add(letter.toJson());
        if (arguments[1].equals("message")) {
            reader.read(new Message(Files.readAllBytes(file), Origin.of("in")), changes, letters);
        } else {
            try (InputStream in = Files.newInputStream(file)) {
                reader.read(in, Origin.of("in"), changes, letters);
            }
        }
        System.out.println(kept.size() + " results");
    }

    @ParameterizedTest
    @CsvSource({"stream,header=false", "message,header=false", "stream,max-line-bytes=99000000"})
    void aLineThatTheHeapCannotHoldIsNamed(String form, String setting, @TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("in"), "I|1|a\nI|2|" + "\1".repeat(30 << 20) + "\nI|3|c\n");
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        LongLineTest.class.getName(),
                        file.toString(),
                        form,
                        setting)
                .redirectErrorStream(true)
                .start();
        assertThat(new String(java.getInputStream().readAllBytes(), UTF_8))
                .containsPattern("in, line 2: .*heap of \\d+ MiB");
        assertThat(java.waitFor()).isOne();
    }
}
