package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.FailOnce;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestMetrics;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.SimpleUserCodeClassLoader;
import org.apache.flink.util.UserCodeClassLoader;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag(LocalFlink.EVERY_FLINK)
class InterfacesTest {
    private static final TableSchema ITEMS = TableSchema.parse("items", "id:int32:key,name:string");

    private static final class Shouting extends ChangeHooks {
        private transient Locale locale;

        @Override
        protected void onOpen(HookContext context) {
            locale = Locale.ROOT;
        }

        @Override
        protected boolean keep(Change change) {
            return change.operation() != Operation.DELETE;
        }

        @Override
        protected Change rewrite(Change change) {
            return change.withRow(change.row().toBuilder()
                    .set("name", change.row().getString("name").toUpperCase(locale))
                    .build());
        }

        @Override
        protected void emit(Change change, Consumer<Change> out) {
            out.accept(change);
            out.accept(change.withRow(change.row().toBuilder()
                    .set("id", change.row().getLong("id") * 10)
                    .build()));
        }
    }

    @Test
    void theOperatorAppliesHooksCountsTombstonesAndHasASideOutput() throws Exception {
        TestMetrics metrics = new TestMetrics();
        StreamExecutionEnvironment env = LocalFlink.environment(2, metrics.setting());
        TestInput<Message> input = new TestInput<Message>()
                .add(
                        Message.of("I|1|a\nD|1\nnonsense\nI|2000000000|too large for the hook"),
                        new Message(null, Origin.UNKNOWN))
                .end();
        CdcParser.Parsed parsed = Reading.plain()
                .schema(ITEMS)
                .hooks(new Shouting())
                .tombstones(TombstonePolicy.SKIP)
                .build()
                .parseWithDeadLetters(input.in(env, SluiceTypes.messages()));
        TestOutput<Change> changes = TestOutput.of(parsed.changes());
        TestOutput<DeadLetter> letters = TestOutput.of(parsed.deadLetters());
        env.execute();
        assertThat(changes.records())
                .map(Change::row)
                .containsExactly(PackedRow.of(ITEMS, 1, "A"), PackedRow.of(ITEMS, 10, "A"));
        assertThat(letters.records()).map(letter -> letter.origin().line()).containsExactly(3L, 4L);
        assertThat(metrics.sum("tombstones")).isEqualTo(1);
    }

    @Test
    void theDeserializerFailsOnABadLineOrKeepsIt(@TempDir Path folder) throws Exception {
        DeadLetterFolder letters = DeadLetterFolder.at(folder.toString());
        assertThatThrownBy(() -> deserialize(Reading.plain()))
                .hasMessageContainingAll("line 2: column 'id'", "dead-letters.*", "The line is 'I|x|b'");
        assertThat(deserialize(Reading.plain().deadLetters(letters))).hasSize(2);
        assertThat(letters.read()).map(DeadLetter::inputText).containsExactly("I|x|b");
    }

    private static List<Change> deserialize(CdcParserBuilder parser) throws Exception {
        DeserializationSchema<Change> schema =
                InstantiationUtil.clone(parser.schema(ITEMS).build().asDeserializationSchema());
        schema.open(new DeserializationSchema.InitializationContext() {
            @Override
            public MetricGroup getMetricGroup() {
                return new UnregisteredMetricsGroup();
            }

            @Override
            public UserCodeClassLoader getUserCodeClassLoader() {
                return SimpleUserCodeClassLoader.create(getClass().getClassLoader());
            }
        });
        List<Change> changes = new ArrayList<>();
        schema.deserialize(
                "I|1|a\nI|x|b\nD|1".getBytes(UTF_8),
                new org.apache.flink.api.common.functions.util.ListCollector<>(changes));
        return changes;
    }

    @Test
    void filesKeepTheirOrderThroughARestore(@TempDir Path folder) throws Exception {
        for (int file = 0; file < 3; file++) {
            Files.writeString(
                    folder.resolve("part-" + file),
                    IntStream.range(file * 20_000, (file + 1) * 20_000)
                            .mapToObj(id -> "I|" + id + "|a\n")
                            .collect(joining()));
        }
        StreamExecutionEnvironment env =
                LocalFlink.environment(2, LocalFlink.restartOnce(), "execution.checkpointing.interval=50 ms");
        FailOnce<Change> failure = new FailOnce<>();
        TestOutput<Change> changes = TestOutput.of(
                failure.after(CdcFiles.read(env, Reading.plain().schema(ITEMS).build(), folder.toString())));
        env.execute();
        assertThat(failure.failedAndRestored()).isTrue();
        assertThat(changes.records().stream()
                        .map(change -> change.row().getLong(0))
                        .distinct()
                        .toList())
                .isEqualTo(LongStream.range(0, 60_000).boxed().toList());
    }
}
