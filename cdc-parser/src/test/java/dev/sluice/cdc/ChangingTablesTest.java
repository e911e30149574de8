package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When the parser asks for a table's schema, and what it does when the answer has changed. */
class ChangingTablesTest {
    private static final String FIRST = "id:int8:key,city:string";
    private static final String GROWN = FIRST + ",nick:string";

    private final ChangingSchemas schemas = new ChangingSchemas(FIRST);

    private CdcParser parser(String... settings) {
        return Reading.with(settings).table("t").schemas(schemas).build();
    }

    @Test
    void aWiderLineIsNotGuessedAt() {
        CdcParser parser = parser();
        schemas.alter(GROWN);
        assertThat(Reading.of(parser, "I|1|bobby|Rome".getBytes(UTF_8)).onlyFault())
                .contains("has 4 fields", "cdc.columns", "cdc.accept-new-columns=true");
    }

    @Test
    void onlyNewLastColumnsAreAcceptedAndAnOutageIsNoBadLine() {
        CdcParser parser = parser("accept-new-columns=true");
        byte[] input = "I|1|a\nI|2|a|b\nI|3|a".getBytes(UTF_8);
        schemas.alter(GROWN);
        assertThat(Reading.of(parser, input).clean())
                .containsExactly("INSERT[1, a]", "INSERT[2, a, b]", "INSERT[3, a]");
        schemas.alter("id:int8:key,b:string,c:string");
        assertThat(Reading.of(parser, input).onlyFault()).contains("line 2");
        schemas.alter(ChangingSchemas.DOWN);
        assertThatThrownBy(() -> Reading.of(parser, input)).hasMessage(ChangingSchemas.DOWN);
    }

    @Test
    void aHeaderNamesANewColumnAndSoNeedsNoSetting() {
        CdcParser parser = parser("header=true");
        schemas.alter(GROWN);
        assertThat(Reading.of(parser, "op|id|nick|city\nI|1|bobby|Rome".getBytes(UTF_8))
                        .clean())
                .containsExactly("INSERT[1, Rome, bobby]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            header=false#I|t|1|stray|delimiter
            accept-new-columns=true#I|t|1|stray|delimiter
            header=false#I|unknown|1|a
            header=true#op|table|id|extra/I|t|1|a
            """)
    void badLinesDoNotEachAskForTheSchema(String setting, String lines) {
        ChangeReader reader = Reading.with(setting, "fields=op,table,columns")
                .schemas(schemas)
                .build()
                .newReader();
        List<DeadLetter> letters = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            reader.read(Message.of(lines.replace('/', '\n')), change -> {}, letters::add);
        }
        assertThat(letters).hasSize(2000);
        assertThat(schemas.lookups()).isLessThan(200);
    }

    @Test
    void aRememberedAnswerExpires() {
        ChangeReader reader = parser("accept-new-columns=true").newReader();
        List<Change> changes = new ArrayList<>();
        Await.until("the new column is found", () -> {
            reader.read(Message.of("I|1|a|b"), changes::add, letter -> schemas.alter(GROWN));
            return !changes.isEmpty();
        });
        assertThat(Reading.shown(changes)).containsExactly("INSERT[1, a, b]");
    }

    @ParameterizedTest(name = "files {0}, {1}, {2}")
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            false#accept-new-columns=true#id:int8:key,city:string,nick:string#INSERT[2, Oslo];INSERT[3, Rome, bobby]
            true#accept-new-columns=true#id:int8:key,city:string,nick:string#INSERT[2, Oslo];INSERT[3, Rome, bobby]
            false#header=false#id:int8:key,city:string,nick:string#INSERT[2, Oslo]
            true#header=false#id:int8:key,city:string,nick:string#INSERT[2, Oslo]
            false#header=false#id:int8:key,town:string#INSERT[2, Oslo]
            false#columns=id,city#id:int8:key,nick:string,city:string#INSERT[2, Oslo]
            false#header=false#id:int8:key,nick:string,city:string#''
            """)
    @Tag("slow")
    @Tag(LocalFlink.EVERY_FLINK)
    void theFeedsColumnsHoldThroughAStopAndResume(
            boolean files, String setting, String altered, String expected, @TempDir Path folder) throws Exception {
        Path feed = Files.createDirectory(folder.resolve("feed"));
        DeadLetterFolder letters = DeadLetterFolder.at(folder.resolve("letters").toString());
        TestInput<Message> messages = new TestInput<>();
        TestOutput<Change> changes = new TestOutput<>();
        String resume = "";
        int lines = 0;
        for (String input : List.of("I|1|Bern", "I|2|Oslo\nI|3|Rome|bobby")) {
            messages.add(Message.of(input));
            Files.writeString(feed.resolve("part-" + lines), input);
            lines += (int) input.lines().count();
            CdcParser parser = Reading.with(setting)
                    .table("t")
                    .schemas(schemas)
                    .deadLetters(letters)
                    .build();
            StreamExecutionEnvironment env = LocalFlink.environment(1, resume);
            changes.from(
                    files
                            ? CdcFiles.watch(env, parser, feed.toString(), Duration.ofMillis(50))
                            : parser.parse(messages.in(env, SluiceTypes.messages())));
            int sent = lines;
            resume = Jobs.stopWhen(
                    env, folder, () -> changes.records().size() + letters.read().size() == sent);
            schemas.alter(altered);
        }
        assertThat(String.join(
                        ";",
                        Reading.shown(changes.records())
                                .subList(1, changes.records().size())))
                .isEqualTo(expected);
    }
}
