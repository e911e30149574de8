package dev.sluice.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.Resources;
import dev.sluice.cdc.internal.FileNames;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestOutput;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsAddition;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checkpoints hold these forms, so each must stay readable as it is spelt here. */
class StoredFormatsTest {
    @Test
    void theEndsOfABoundedKafkaSource() throws IOException {
        byte[] stored = HexFormat.of().parseHex("00000001" + "000174" + "00000002" + "0000000000000007" + "01");

        assertThat(new EndOffsetsState.Serializer().deserialize(1001, stored))
                .isEqualTo(new EndOffsetsState(Map.of(new TopicPartition("t", 2), 7L), true));
    }

    @Test
    void whatTheReaderOfAFolderKnows() {
        FileSourceSplit stored = new FileSourceSplit(
                "sluice-folder-memory-1",
                new Path("/"),
                0,
                0,
                0,
                0,
                "{\"columns\":{\"t\":[\"id\"]},",
                "\"latestFiles\":{\"/in/part-*\":\"/in/part-9\"}}");

        assertThat(FolderMemory.of(stored))
                .isEqualTo(new FolderMemory(
                        Map.of("t", List.of("id")), Map.of(FileNames.seriesOf("/in/part-9"), "/in/part-9")));
    }

    @Test
    void thePlaceInAFileIsALineAndACountOfItsResults(@TempDir java.nio.file.Path folder) throws IOException {
        Path file = new Path(Files.writeString(folder.resolve("in"), "I|1|1\nbad\nU|1|2\nI|3|3\n")
                .toUri());
        FileFetcher fetcher = new FileFetcher(Reading.with("fields=op,before-key,columns")
                .schema(TableSchema.parse("t", "id:int32:key"))
                .build()
                .newReader());
        fetcher.handleSplitsChanges(new SplitsAddition<>(List.of(new FileSourceSplit("1", file, 0, 0, 0, 0)
                .updateWithCheckpointedPosition(new CheckpointedPosition(3, 1)))));

        var items = fetcher.fetch();

        assertThat(items.nextSplit()).isEqualTo("1");
        assertThat(Reading.shown(List.of((Change) items.nextRecordFromSplit().content())))
                .containsExactly("UPSERT[2]");
    }

    /** The savepoint is of a job whose table then had only the columns id and city. */
    @Test
    void theColumnsThatAParserKnows() throws Exception {
        StreamExecutionEnvironment env = LocalFlink.environment(
                1,
                LocalFlink.restoreFromLatestIn(java.nio.file.Path.of(
                        Resources.getResource("state/known-columns-1").toURI())),
                "execution.state-recovery.ignore-unclaimed-state=true");
        TestOutput<Change> changes = TestOutput.of(Reading.plain()
                .schema(TableSchema.parse("t", "id:int32:key,city:string,nick:string"))
                .uid("parser")
                .build()
                .parse(env.fromData(SluiceTypes.messages(), Message.of("I|1|Rome"))));

        env.execute();

        assertThat(Reading.shown(changes.records())).containsExactly("INSERT[1, Rome]");
    }

    @Test
    void theFilesThatAWatcherHasHandedOut() {
        FileSourceSplit file = new FileSourceSplit("1", new Path("/in/a"), 0, 7, 1_700_000_000_000L, 7);

        assertThat(FolderWatcher.asRead(file))
                .extracting(
                        FileSourceSplit::splitId,
                        FileSourceSplit::path,
                        FileSourceSplit::fileModificationTime,
                        FileSourceSplit::fileSize)
                .containsExactly("sluice-read-file-1", file.path(), 1_700_000_000_000L, 7L);
    }
}
