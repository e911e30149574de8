package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.cli.job.DeadLetters;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Settings;
import dev.sluice.cli.replay.Replay;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A replay never undoes a newer change. The operations N and X are bad until the replay's settings name them. */
@Tag("slow")
class ReplayTest extends RunTestBase {
    private String settings;

    @BeforeEach
    void createTheTable() {
        createTable(name);
    }

    private void readFrom(String... input) throws Exception {
        settings = properties(
                "kudu.table=" + name, "dead-letters.folder=" + folder.resolve("letters"), String.join("\n", input));
    }

    private void readFromTopic(int partitions, String more) throws Exception {
        createTopic(name, partitions, Map.of());
        readFrom("kafka.topic=" + name, "kafka.stop-at-end=true", more);
    }

    private void runJob() {
        assertThat(run("run", "cdc-to-kudu", settings)).as(err::toString).isZero();
    }

    private int replay(String... flags) {
        out.getBuffer().setLength(0);
        String[] command = {
            "dead-letters",
            "replay",
            "cdc-to-kudu",
            settings,
            "--cdc.codes.update=U,N",
            "--cdc.codes.delete=D,X",
            "--yes"
        };
        return run(ObjectArrays.concat(command, flags, String.class));
    }

    @Test
    void aLetterWhoseKeyHasChangedSinceIsPassedOverAndListed() throws Exception {
        readFromTopic(1, "");
        kafka.send(
                name,
                "N|1|stale|1",
                "U|1|newer|1",
                "N|2|stale|1",
                "D|2",
                "X|3",
                "I|3|added again|1",
                "I|4|older|1",
                "N|4|wanted|1",
                "N|5|stale|1",
                "N|6|first|1",
                "N|6|wanted|1");
        runJob();
        kudu.upsert(name, Stream.of(List.of(5L, "by another writer", new BigDecimal("1.00"))));

        assertThat(replay()).isZero();

        assertThat(rows(name))
                .containsExactly("1 newer", "3 added again", "4 wanted", "5 by another writer", "6 wanted");
        assertThat(out.toString().lines().filter(line -> line.startsWith("Passed over")))
                .map(line -> line.replaceAll(".*?(offset \\d+).*", "$1"))
                .containsExactly("offset 0", "offset 2", "offset 4", "offset 8");
    }

    @Test
    void aLetterThatIsStillBadBlocksNoOtherAndASecondReplayDoesNothing() throws Exception {
        readFromTopic(1, "");
        kafka.send(name, "I|1|a|cheap", "N|2|" + "x".repeat(70_000) + "|1", "N|3|c|1", "I|4|d|1");
        runJob();

        assertThat(replay()).isEqualTo(1);
        assertThat(rows(name)).containsExactly("3 c", "4 d");
        assertThat(out.toString())
                .containsPattern("Still bad: .*offset 0.*'cheap'")
                .containsPattern("Still bad: .*offset 1.*column 'name'");

        var delete = kudu.client().openTable(name).newDelete();
        delete.getRow().addLong("id", 3);
        assertThat(kudu.client().newSession().apply(delete).hasRowError()).isFalse();
        replay("--force");
        assertThat(rows(name)).containsExactly("4 d");
        assertThat(out.toString()).contains("1 replayed before");
    }

    @Test
    void aLetterWhoseLaterInputIsGoneNeedsTheFlag() throws Exception {
        readFromTopic(1, "");
        kafka.send(name, "N|1|a|1", "N|2|stale|1", "I|3|c|1", "U|2|newer|1");
        runJob();
        expireBefore(3);

        assertThat(replay()).isEqualTo(1);
        assertThat(rows(name)).containsExactly("2 newer", "3 c");
        assertThat(out + "" + err).contains("no longer", "--force");

        assertThat(replay("--force")).isZero();
        assertThat(rows(name)).containsExactly("1 a", "2 newer", "3 c");
    }

    @Test
    void aChangeThatTheJobWritesDuringAReplayStands() throws Exception {
        readFromTopic(1, "");
        kafka.send(name, "N|1|stale|1", "N|2|wanted|1", "D|3");
        runJob();
        KuduJob job = new CdcToKuduProgram();
        Settings fixed = Settings.load(
                job.settings(), Path.of(settings), new Properties(), Map.of(), List.of("--cdc.codes.update=U,N"));
        Replay decided = new Replay(job, fixed, DeadLetters.read(fixed), folder, false);
        kafka.send(name, "U|1|newer|1");
        runJob();

        decided.write();

        assertThat(rows(name)).containsExactly("1 newer", "2 wanted");
    }

    @Test
    void aLetterOlderThanKudusHistoryNeedsTheFlag() throws Exception {
        readFromTopic(1, "");
        kafka.send(name, "N|1|a|1", "I|2|b|1");
        runJob();
        run("dead-letters", "list", "cdc-to-kudu", settings, "--json");
        Path old = Files.createDirectory(folder.resolve("old"));
        Files.writeString(
                old.resolve("letters.jsonl"), out.toString().replaceFirst("\\d{4}-\\d\\d-\\d\\dT", "2001-01-01T"));

        assertThat(replay("--dead-letters.folder=" + old)).isEqualTo(1);

        assertThat(out.toString()).containsPattern("Not known: .*no history");
        assertThat(rows(name)).containsExactly("2 b");
    }

    @Test
    void anEventIsEnrichedAsItIsReplayed() throws Exception {
        String prices = name + "_prices";
        createTable(prices);
        kudu.upsert(prices, Stream.of(List.of(1L, "", new BigDecimal("2.50"))));
        readFromTopic(1, "enrich.event-columns=id,name\nenrich.key=id\nenrich.columns=price\nenrich.table=" + prices);
        kafka.send(name, "2,on time", "1;late");
        assertThat(run("run", "enrich", settings)).isZero();

        assertThat(run("dead-letters", "replay", "enrich", settings, "--yes", "--enrich.delimiter=;"))
                .as(err::toString)
                .isZero();

        assertThat(kudu.rows(name)).hasSize(2).contains(List.of(1L, "late", new BigDecimal("2.50")));
    }

    @Test
    void anEventThatItsDimensionRowDoesNotFitIsSetAsideAndReplayed() throws Exception {
        String prices = name + "_prices";
        KuduCluster.at(kudu.masters())
                .createIfAbsent(NewTable.of(TableSchema.parse(prices, "id:int64:key,price:decimal(9,3)")));
        kudu.upsert(prices, Stream.of(List.of(1L, new BigDecimal("2.505"))));
        readFromTopic(
                1,
                "enrich.event-columns=id,name\nenrich.key=id\nenrich.columns=price\ncdc.optional-columns=1\nenrich.table="
                        + prices);
        kafka.send(name, "2", "1,late");
        assertThat(run("run", "enrich", settings)).as(err::toString).isZero();
        assertThat(run("dead-letters", "replay", "enrich", settings, "--yes")).isOne();
        assertThat(out.toString()).contains("Still bad", "would lose digits");

        kudu.upsert(prices, Stream.of(List.of(1L, new BigDecimal("2.500"))));

        assertThat(run("dead-letters", "replay", "enrich", settings, "--yes"))
                .as(err::toString)
                .isZero();
        assertThat(kudu.rows(name)).hasSize(2).contains(List.of(1L, "late", new BigDecimal("2.50")));
    }

    @Test
    void laterFilesCount() throws Exception {
        Path feed = Files.createDirectory(folder.resolve("feed"));
        Files.writeString(feed.resolve("1.csv"), "I|2|older|1\nN|1|stale|1\nN|2|wanted|1\n");
        Files.writeString(feed.resolve("2.csv"), "D|1\n");
        readFrom("files.path=" + feed);
        runJob();

        assertThat(replay()).isZero();

        assertThat(rows(name)).containsExactly("2 wanted");
        assertThat(out.toString()).containsPattern("Passed over: .*1.csv, line 2.*2.csv, line 1");
    }

    @Test
    void aVersionColumnOrdersALetterAmongOtherPartitions() throws Exception {
        readFromTopic(2, "kudu.version-column=price");
        kafka.send(name, "N|1|stale|1", "N|2|wanted|9", "N|3|wanted|9");
        kafka.send(Stream.of("U|1|newer|5", "U|2|older|5", "N|3|older|5")
                .map(line -> new ProducerRecord<>(name, 1, null, line)));
        runJob();

        assertThat(replay()).isZero();

        assertThat(rows(name)).containsExactly("1 newer", "2 wanted", "3 wanted");
    }

    @Test
    void aLetterBeforeLinesThatTheReplaysSettingsCannotReadNeedsTheFlag() throws Exception {
        readFromTopic(1, "");
        kafka.send(name, "I|2|b|1", "I;1;deleted since;1", "D|1");
        runJob();

        assertThat(replay("--cdc.delimiter=;")).isEqualTo(1);

        assertThat(out.toString()).containsPattern("Not known: .*offset 1.*offset 2");
        assertThat(rows(name)).containsExactly("2 b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"skip", "dead-letter"})
    void aLetterBeforeATruncateNeedsTheFlag(String policy) throws Exception {
        readFromTopic(1, "cdc.truncates=" + policy);
        kafka.send(name, "N|1|truncated|1", "T", "N|2|wanted|1", "I|3|c|1");
        runJob();

        assertThat(replay()).isEqualTo(1);

        assertThat(rows(name)).containsExactly("2 wanted", "3 c");
    }

    @Test
    void aLetterThatCompactionHasRemovedNeedsTheFlag() throws Exception {
        createTopic(
                name, 1, Map.of("cleanup.policy", "compact", "min.cleanable.dirty.ratio", "0", "segment.ms", "60000"));
        readFrom("kafka.topic=" + name, "kafka.stop-at-end=true", "cdc.tombstones=skip");
        long earlier = System.currentTimeMillis() - 120_000;
        kafka.send(Stream.of("N|1|deleted since|1", "D|1", null)
                .map(line -> new ProducerRecord<>(name, 0, earlier, "1", line)));
        runJob();
        // A later timestamp closes the segment, which the broker can then compact.
        kafka.send(Stream.of(new ProducerRecord<>(name, "2", "I|2|b|1")));
        Await.until("the topic is compacted", () -> !values(name).contains("D|1"));

        assertThat(replay()).isEqualTo(1);

        assertThat(rows(name)).isEmpty();
    }

    @Test
    void aFeedWithAHeaderIsReplayedByItsListedColumns() throws Exception {
        readFromTopic(1, "cdc.header=true");
        kafka.send(name, "op|id|name|price\nN|1|wanted|1", "op|id|name|price\nI|2|b|1");
        runJob();

        assertThat(replay("--cdc.columns=id,name,price")).as(err::toString).isZero();

        assertThat(rows(name)).containsExactly("1 wanted", "2 b");
    }

    @Test
    void aHeaderInAnotherOrderNeitherHidesADeleteNorSwapsALettersValues() throws Exception {
        readFromTopic(1, "cdc.header=true");
        kafka.send(
                name, "op|id|name|price\nN|20|gone|5\nI|21|kept|1", "op|price|name|id\nD|5|gone|20\nN|70|swapped|71");
        runJob();

        assertThat(replay("--cdc.columns=id,name,price")).isOne();

        assertThat(out.toString()).contains("Not known", "Still bad", "another order than cdc.columns");
        assertThat(rows(name)).containsExactly("21 kept");
    }
}
