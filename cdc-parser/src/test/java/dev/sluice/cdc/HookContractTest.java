package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.RuntimeContextInitializationContextAdapters;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag(LocalFlink.EVERY_FLINK)
class HookContractTest {
    enum Interface {
        READER,
        OPERATOR,
        DESERIALIZER,
        FILES,
        FORMAT
    }

    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();

    private static final class Picky extends ChangeHooks {
        @Override
        protected void onOpen(HookContext context) {
            EVENTS.add("open " + context.subtask());
        }

        @Override
        protected boolean keep(Change change) throws IOException {
            String name = change.row().getString("name");
            if (name.equals("bad")) {
                throw new BadInputException("a bad name");
            }
            if (name.equals("outage")) {
                throw new IOException("the registry is down");
            }
            return EVENTS.add(name);
        }

        @Override
        protected void onClose() {
            EVENTS.add("close");
        }
    }

    @TempDir
    Path folder;

    private DeadLetterFolder letters;

    @BeforeEach
    void reset() {
        EVENTS.clear();
        letters = DeadLetterFolder.at(folder.resolve("letters").toString());
    }

    private void read(Interface through, String lines) throws Exception {
        CdcParser parser = Reading.plain()
                .schema(TableSchema.parse("t", "id:int32:key,name:string"))
                .hooks(new Picky())
                .deadLetters(letters)
                .build();
        String file = Files.writeString(folder.resolve("feed"), lines).toString();
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        switch (through) {
            case READER -> {
                try (ChangeReader reader = parser.newReader();
                        DeadLetterDestination.Writer out = letters.open()) {
                    List<DeadLetter> bad = new ArrayList<>();
                    reader.read(Message.of(lines), change -> {}, bad::add);
                    for (DeadLetter letter : bad) {
                        out.write(letter);
                    }
                    out.flush();
                }
                return;
            }
            case OPERATOR -> TestOutput.of(parser.parse(env.fromData(SluiceTypes.messages(), Message.of(lines))));
            case DESERIALIZER ->
                TestOutput.of(env.fromData(lines)
                        .flatMap(new Deserializing(parser.asDeserializationSchema()), parser.producedType()));
            case FILES -> TestOutput.of(CdcFiles.read(env, parser, file));
            case FORMAT ->
                TestOutput.of(env.fromSource(
                        FileSource.forRecordStreamFormat(
                                        CdcFiles.format(parser), new org.apache.flink.core.fs.Path(file))
                                .build(),
                        WatermarkStrategy.noWatermarks(),
                        "Files"));
        }
        env.execute();
    }

    private static final class Deserializing extends RichFlatMapFunction<String, Change> {
        private final DeserializationSchema<Change> schema;

        Deserializing(DeserializationSchema<Change> schema) {
            this.schema = schema;
        }

        @Override
        public void open(OpenContext context) throws Exception {
            schema.open(RuntimeContextInitializationContextAdapters.deserializationAdapter(getRuntimeContext()));
        }

        @Override
        public void flatMap(String lines, Collector<Change> out) throws IOException {
            schema.deserialize(lines.getBytes(UTF_8), out);
        }
    }

    @ParameterizedTest
    @EnumSource
    void hooksAreOpenedAndClosedAndOnlyBadInputIsALetter(Interface through) throws Exception {
        read(through, "I|1|a\nI|2|bad\nI|3|c");
        Await.until("the hooks are closed", () -> EVENTS.contains("close"));
        assertThat(EVENTS).containsExactly("open 0", "a", "c", "close");
        EVENTS.clear();

        assertThatThrownBy(() -> read(through, "I|4|outage"))
                .hasStackTraceContaining("line 1: The hooks")
                .hasStackTraceContaining("the registry is down");
        Await.until("the hooks are closed after a failure too", () -> EVENTS.contains("close"));
        assertThat(letters.read()).map(DeadLetter::inputText).containsExactly("I|2|bad");
    }

    @Test
    void aRefusedOldImageAtTheEndOfAMessageIsALetter() {
        CdcParserBuilder parser = Reading.with("codes.before=B").hooks(new Picky());

        assertThat(Reading.of(parser, "id:int32:key,name:string", "B|1|bad").onlyFault())
                .contains("line 1: a bad name");
    }
}
