package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestMetrics;
import dev.sluice.testkit.TestOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.file.src.FileSource;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs that read folders, with the library's source or with a {@code FileSource} of the user's own. */
@Tag(LocalFlink.EVERY_FLINK)
class FilesTest {
    private static final TableSchema ITEMS = TableSchema.parse("item", "id:int32:key,name:string");

    private final TestMetrics metrics = new TestMetrics();
    private final Path folder;
    private final Path feed;
    private final DeadLetterFolder letters;

    FilesTest(@TempDir Path folder) {
        this.folder = folder;
        feed = folder.resolve("feed");
        letters = DeadLetterFolder.at(folder.resolve("letters").toString());
    }

    /** Adds a file that is whole when it appears. */
    private void write(String name, String text) throws IOException {
        Files.createDirectories(feed.resolve(name).getParent());
        Path unfinished = folder.resolve("unfinished");
        try (OutputStream file = Files.newOutputStream(unfinished);
                OutputStream out = name.endsWith(".gz") ? new GZIPOutputStream(file) : file) {
            out.write(text.getBytes(UTF_8));
        }
        Files.move(unfinished, feed.resolve(name));
    }

    private SingleOutputStreamOperator<Change> source(
            StreamExecutionEnvironment env, CdcParser parser, boolean usersOwn) {
        return usersOwn
                ? env.fromSource(
                                FileSource.forBulkFileFormat(
                                                CdcFiles.naming(CdcFiles.format(parser)),
                                                new org.apache.flink.core.fs.Path(feed.toString()))
                                        .build(),
                                WatermarkStrategy.noWatermarks(),
                                "files")
                        .forceNonParallel()
                : CdcFiles.read(env, parser, feed.toString());
    }

    private List<String> read(CdcParserBuilder parser, boolean usersOwn) throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(1, metrics.setting());
        TestOutput<Change> changes = TestOutput.of(source(env, parser.build(), usersOwn));
        env.execute();
        return Reading.shown(changes.records());
    }

    @Test
    void aDmsLoadComesFirstAndItsChangesFollowByTime() throws Exception {
        write("shop/item/01/04/2024/20240401-091500000.csv", "D,2,");
        write("shop/item/31/03/2024/20240331-101500000.csv.gz", "U,1,new");
        write("shop/item/LOAD0000000A.csv", "I,2,old");
        write("shop/item/LOAD00000009.csv", "1,old");
        assertThat(read(CdcParser.dialect(Dialect.AWS_DMS).schema(ITEMS), false))
                .containsExactly("INSERT[1, old]", "INSERT[2, old]", "UPSERT[1, new]", "DELETE[2, null]");
    }

    @Test
    void aTicdcFolderIsReadAsTicdcWritesIt() throws Exception {
        write("metadata", "{\"checkpoint-ts\":10001}");
        write("shop/meta/schema_1_7.json", "{}");
        write("shop/item/meta/schema_9999_7.json", "{}");
        write("shop/item/9999/2024-03-01/meta/CDC.index", "CDC1000000.csv");
        write("shop/item/9999/2024-03-01/CDC999999.csv", "I,item,shop,1,a");
        write("shop/item/9999/2024-03-01/CDC1000000.csv", "U,item,shop,1,b");
        write("shop/item/9999/2024-03-02/CDC000001.csv", "U,item,shop,1,c");
        write("shop/item/10000/2024-03-02/CDC000001.csv", "U,item,shop,1,d");
        write("shop/item/10000/2024-03-02/CDC000002.csv.tmp.5f1c-77", "U,item,sh");
        write("shop/meta/7/CDC000001.csv", "I,meta,shop,2,e");
        assertThat(read(CdcParser.dialect(Dialect.TICDC).schema(ITEMS).mapTable("meta", "item"), false))
                .containsExactly("INSERT[1, a]", "UPSERT[1, b]", "UPSERT[1, c]", "UPSERT[1, d]", "INSERT[2, e]");
    }

    @Test
    @Tag("slow")
    void aTruncateInTicdcsSchemaFilesFollowsThePolicy() throws Exception {
        String ddl = "{\"Table\":\"%s\",\"Schema\":\"shop\",\"Query\":\"%s\"}";
        write("shop/item/meta/schema_8_1.json", ddl.formatted("item", "ALTER TABLE item DROP INDEX truncate"));
        write("shop/item/8/CDC000001.csv", "I,item,shop,x,a");
        write("shop/item/meta/schema_10_1.json", ddl.formatted("item", "TRUNCATE TABLE item"));
        write("shop/item/10/CDC000001.csv", "I,item,shop,y,b");
        write("shop/log/meta/schema_9_1.json", ddl.formatted("log", "DROP TABLE log"));
        CdcParserBuilder parser = CdcParser.dialect(Dialect.TICDC)
                .schema(ITEMS)
                .includeTables("item")
                .deadLetters(letters);

        read(parser.truncates(TruncatePolicy.DEAD_LETTER), false);
        assertThat(letters.read())
                .map(DeadLetter::inputText)
                .containsExactly("I,item,shop,x,a", "TRUNCATE TABLE item", "I,item,shop,y,b");
        assertThatThrownBy(() -> read(parser.truncates(TruncatePolicy.FAIL), false))
                .hasStackTraceContaining("schema_10_1.json");
    }

    @Test
    @Tag("slow")
    void aWatchedFolderGivesEachNewFileOnceAndRefusesOneThatIsLate() throws Exception {
        CdcParser parser = Reading.plain().schema(ITEMS).build();
        TestOutput<Change> changes = new TestOutput<>();
        write("part-8", "I|1|a");
        StreamExecutionEnvironment first = LocalFlink.environment(2);
        changes.from(CdcFiles.watch(first, parser, feed.toString(), Duration.ofMillis(50)));
        String resume = Jobs.stopWhen(first, folder, () -> {
            if (changes.records().size() == 1 && Files.notExists(feed.resolve("part-10"))) {
                write("part-10", "U|1|b");
            }
            return changes.records().size() == 2;
        });

        write("other", "I|2|c");
        StreamExecutionEnvironment second = LocalFlink.environment(2, resume);
        changes.from(CdcFiles.watch(second, parser, feed.toString(), Duration.ofMillis(50)));
        JobClient job = second.executeAsync();
        try {
            assertThatThrownBy(() -> LocalFlink.awaitWhileRunning(job, "the late file has an effect", () -> {
                        if (changes.records().size() == 3 && Files.notExists(feed.resolve("part-9"))) {
                            write("part-9", "U|1|stale");
                        }
                        return changes.records().size() > 3;
                    }))
                    .rootCause()
                    .hasMessageContainingAll("part-9", "part-10");
        } finally {
            LocalFlink.cancel(job);
        }
        assertThat(Reading.shown(changes.records())).containsExactly("INSERT[1, a]", "UPSERT[1, b]", "INSERT[2, c]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void filesShareTheirSchemasAndTheirErrorBudget(boolean usersOwn) throws Exception {
        ChangingSchemas schemas = new ChangingSchemas("id:int32:key");
        for (int file = 0; file < 20; file++) {
            write("part-" + file, "I|t|1\nI|t|x");
        }
        CdcParserBuilder parser =
                Reading.with("fields=op,table,columns").schemas(schemas).deadLetters(letters);
        assertThat(read(parser, usersOwn)).hasSize(20);
        assertThat(schemas.lookups()).isOne();
        assertThat(letters.read()).hasSize(20);
        assertThatThrownBy(() -> read(parser.deadLetters(letters, new ErrorBudget(10, Duration.ofHours(1))), usersOwn))
                .hasStackTraceContaining("error budget of 10");
    }

    @Test
    void badAndSkippedLinesAreCounted() throws Exception {
        write("a", "I|1|a\nI|x|b\nT");
        write("b", "nonsense");
        assertThat(read(Reading.with("truncates=skip").schema(ITEMS).deadLetters(letters), false))
                .hasSize(1);
        assertThat(metrics.sum("deadLetters")).isEqualTo(2);
        assertThat(metrics.sum("skippedLines")).isOne();
    }

    /** A {@code FileSource} around the format stores what the library's source stored in 0.1.0. */
    @ParameterizedTest(name = "user's own source before {0}, after {1}")
    @CsvSource({"false,false", "true,false", "true,true"})
    @Tag("slow")
    void aResumedFileRepeatsNeitherChangesNorTheLettersBeforeThem(boolean ownBefore, boolean ownAfter)
            throws Exception {
        int rows = 60_000;
        write(
                "part",
                IntStream.range(0, rows)
                        .mapToObj(id -> (id % 20 == 0 ? "I|x|bad\n" : "") + "I|" + id + "|a\n")
                        .collect(joining()));
        CdcParser parser = Reading.plain().schema(ITEMS).deadLetters(letters).build();
        TestOutput<Change> changes = new TestOutput<>();
        StreamExecutionEnvironment first = LocalFlink.environment(1);
        changes.from(slowly(source(first, parser, ownBefore).uid("files")));
        String resume = Jobs.stopWhen(first, folder, () -> changes.records().size() > 100);
        assertThat(changes.records()).hasSizeLessThan(rows);

        StreamExecutionEnvironment second = LocalFlink.environment(1, resume);
        changes.from(source(second, parser, ownAfter).uid("files"));
        second.execute();

        assertThat(changes.records().stream()
                        .map(change -> change.row().getLong(0))
                        .toList())
                .isEqualTo(LongStream.range(0, rows).boxed().toList());
        List<DeadLetter> all = letters.read();
        assertThat(all.stream().map(DeadLetter::origin).distinct().count()).isEqualTo(rows / 20);
        // Flink's own source reads ahead of its checkpoints, and so repeats the letters that follow one.
        assertThat(all.stream()
                        .filter(letter -> !ownBefore || letter.origin().line() < 100)
                        .map(DeadLetter::origin))
                .doesNotHaveDuplicates();
    }

    private static DataStream<Change> slowly(DataStream<Change> changes) {
        return changes.map(
                change -> {
                    Thread.sleep(1);
                    return change;
                },
                changes.getType());
    }

    @Test
    @Tag("slow")
    void aWatchedFileThatChangesAfterItWasReadFailsTheJobUntilItIsRenamed() throws Exception {
        TestOutput<Change> changes = new TestOutput<>();
        write("part-1", "I|1|cut sh");
        String resume = Jobs.stopWhen(
                watching(changes, ""), folder, () -> changes.records().size() == 1);
        Files.writeString(feed.resolve("part-1"), "ort\nI|2|b\n", StandardOpenOption.APPEND);
        write("part-2", "I|3|c");

        assertThatThrownBy(() -> Jobs.stopWhen(
                        watching(changes, resume),
                        folder,
                        () -> changes.records().size() > 1))
                .hasStackTraceContaining("part-1 has changed since it was read");

        Files.move(feed.resolve("part-1"), feed.resolve("part-3"));
        Jobs.stopWhen(watching(changes, resume), folder, () -> changes.records().size() == 4);

        assertThat(Reading.shown(changes.records()))
                .containsExactly("INSERT[1, cut sh]", "INSERT[3, c]", "INSERT[1, cut short]", "INSERT[2, b]");
    }

    @Test
    @Tag("slow")
    void aFolderThatFlinksOwnSourceWatchedIsNotReadAgain() throws Exception {
        TestOutput<Change> changes = new TestOutput<>();
        write("part-1", "I|1|a");
        StreamExecutionEnvironment first = LocalFlink.environment(1);
        changes.from(first.fromSource(
                        FileSource.forRecordStreamFormat(
                                        CdcFiles.format(
                                                Reading.plain().schema(ITEMS).build()),
                                        new org.apache.flink.core.fs.Path(feed.toString()))
                                .monitorContinuously(Duration.ofMillis(50))
                                .build(),
                        WatermarkStrategy.noWatermarks(),
                        "files")
                .forceNonParallel()
                .uid("files"));
        String resume = Jobs.stopWhen(first, folder, () -> changes.records().size() == 1);
        write("part-2", "I|2|b");

        Jobs.stopWhen(watching(changes, resume), folder, () -> changes.records().size() > 1);

        assertThat(Reading.shown(changes.records())).containsExactly("INSERT[1, a]", "INSERT[2, b]");
    }

    private StreamExecutionEnvironment watching(TestOutput<Change> changes, String resume) {
        StreamExecutionEnvironment env = LocalFlink.environment(1, resume);
        CdcParser parser = Reading.plain().schema(ITEMS).build();
        changes.from(CdcFiles.watch(env, parser, feed.toString(), Duration.ofMillis(50))
                .uid("files"));
        return env;
    }
}
