package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.collect.MoreCollectors;
import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A job reads all of its input, or says why it cannot. */
@Tag("slow")
class InputTest extends RunTestBase {
    private static final String TO_END = "--kafka.stop-at-end=true";

    @BeforeEach
    void createTheTable() {
        createTable(name);
    }

    private String fromTopic(int partitions, String... more) throws Exception {
        createTopic(name, partitions, Map.of());
        return properties("kafka.topic=" + name, "kudu.table=" + name, String.join("\n", more));
    }

    @Test
    void messagesThatExpiredUnreadFailTheJobUntilTheLossIsAccepted() throws Exception {
        String settings = fromTopic(1);
        kafka.send(name, "I|0|before the job|1", "I|1|a|1");
        expireBefore(1);
        assertThat(run("run", "cdc-to-kudu", settings, TO_END)).isZero();
        kafka.send(name, "I|2|b|1", "I|3|c|1", "I|4|d|1");
        expireBefore(4);

        assertThat(run("run", "cdc-to-kudu", settings, TO_END)).isEqualTo(1);
        assertThat(err.toString())
                .contains("topic " + name + ", partition 0", "offsets 2 to 3", "kafka.client.auto.offset.reset");
        assertThat(rows(name)).containsExactly("1 a");

        assertThat(run("run", "cdc-to-kudu", settings, TO_END, "--kafka.client.auto.offset.reset=earliest"))
                .isZero();
        assertThat(rows(name)).containsExactly("1 a", "4 d");
    }

    @Test
    void messagesThatExpiredWhileAJobWasStoppedFailItWhenItResumes() throws Exception {
        String settings = fromTopic(1);
        kafka.send(name, "I|1|a|1");
        runUntil(new CdcToKuduProgram(), settings, () -> !rows(name).isEmpty());
        kafka.send(name, "I|2|b|1", "I|3|c|1");
        expireBefore(2);

        assertThat(catchThrowable(() -> runUntil(
                        new CdcToKuduProgram(), settings, () -> rows(name).size() > 1)))
                .hasStackTraceContaining("offsets 1 to 1");
    }

    @Test
    void twoJobsOnOneTopicEachFillTheirOwnTable() throws Exception {
        String settings = fromTopic(1, "job.checkpoint-interval=200 ms");
        createTable(name + "_copy");
        kafka.send(name, "I|1|a|1");

        runUntil(new CdcToKuduProgram(), settings, this::someGroupHasReadTheFirstMessage);
        assertThat(run("run", "cdc-to-kudu", settings, TO_END, "--kudu.table=" + name + "_copy"))
                .isZero();

        assertThat(rows(name + "_copy")).containsExactly("1 a").isEqualTo(rows(name));
    }

    @SuppressWarnings({"deprecation", "removal"
    }) // The client of Flink 1.20's connector has no other way to list groups.
    private boolean someGroupHasReadTheFirstMessage() throws Exception {
        for (var group : kafka.admin().listConsumerGroups().all().get()) {
            OffsetAndMetadata committed = kafka.admin()
                    .listConsumerGroupOffsets(group.groupId())
                    .partitionsToOffsetAndMetadata()
                    .get()
                    .get(new TopicPartition(name, 0));
            if (committed != null && committed.offset() > 0) {
                return true;
            }
        }
        return false;
    }

    @Test
    void twoJobsThatPickDifferentTablesOfAFeedShareNeitherGroupNorState() throws Exception {
        createTopic(name, 1, Map.of());
        createTable(name + "_other");
        kafka.send(name, "I|" + name + "|1|a|1", "I|" + name + "_other|2|b|1");

        for (String table : new String[] {name + "_other", name}) {
            String settings =
                    properties("kafka.topic=" + name, "cdc.fields=op,table,columns", "cdc.include-tables=" + table);
            runUntil(new CdcToKuduProgram(), settings, () -> !rows(table).isEmpty());
        }

        assertThat(err.toString()).doesNotContain("Resuming");
        assertThat(rows(name)).containsExactly("1 a");
    }

    @Test
    void aStoppedRunToTheEndResumesReadsAllThatIsThereAndEnds() throws Exception {
        // Flink restarts a job whose savepoint meets a task that is just finishing.
        String settings = fromTopic(3, "kafka.stop-at-end=true", "flink.restart-strategy.type=exponential-delay");
        kafka.send(name, "I|1|a|1");
        // The open transaction keeps the first run from ending.
        kafka.whileUncommitted(new ProducerRecord<>(name, 1, null, "I|2|b|1"), () -> {
            runUntil(new CdcToKuduProgram(), settings, () -> !rows(name).isEmpty());
        });
        kafka.send(Stream.of(0, 1, 2).map(i -> new ProducerRecord<>(name, i, null, "I|" + (3 + i) + "|new|1")));

        runUntil(new CdcToKuduProgram(), settings, () -> false);

        assertThat(err.toString()).contains("Resuming");
        assertThat(rows(name)).containsExactly("1 a", "2 b", "3 new", "4 new", "5 new");
    }

    @Test
    void aRunInWhichEveryLineIsBadFails() throws Exception {
        String settings = fromTopic(2, "kafka.stop-at-end=true", "dead-letters.folder=" + folder.resolve("letters"));
        kafka.send(name, "I;1;a;1", "I;2;b;1");
        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(1);
        assertThat(err.toString()).contains("Nothing was written", "2 dead letters");

        // One subtask sees only a bad line, which alone does not fail a run.
        kafka.send(Stream.of(
                new ProducerRecord<>(name, 0, null, "I;3;c;1"), new ProducerRecord<>(name, 1, null, "I|4|d|1")));
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
    }

    @Test
    void theBadLinesOfFilesAreCountedAndFailARunThatHasNoOthers() throws Exception {
        Path feed = Files.createDirectory(folder.resolve("feed"));
        Files.writeString(feed.resolve("1.csv"), "I;1;a;1\nI;2;b;1\n");
        Files.writeString(feed.resolve("2.csv"), "I;3;c;1\n");
        String settings = properties(
                "files.path=" + feed, "kudu.table=" + name, "dead-letters.folder=" + folder.resolve("letters"));
        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(1);

        Files.writeString(feed.resolve("3.csv"), "I|4|d|1\nbad\n");
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
        assertThat(err.toString()).contains("3 dead letters", "4 dead letters");
    }

    @Test
    void aCompactedTopicNeedsAChoiceAboutTombstones() throws Exception {
        createTopic(name, 1, Map.of("cleanup.policy", "compact"));
        String settings = properties("kafka.topic=" + name, "kudu.table=" + name, "kafka.stop-at-end=true");
        kafka.send(Stream.of(
                new ProducerRecord<>(name, "1", "I|1|a|1"),
                new ProducerRecord<>(name, "2", "I|2|b|1"),
                new ProducerRecord<>(name, "1", null)));

        assertThat(run("check", "cdc-to-kudu", settings)).isEqualTo(2);
        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(2);
        assertThat(err.toString()).contains(name, "compacted", "cdc.tombstones=delete", "cdc.tombstones=skip");

        assertThat(run("run", "cdc-to-kudu", settings, "--cdc.tombstones=delete"))
                .isZero();
        assertThat(rows(name)).containsExactly("2 b");
    }

    @Test
    void aTombstoneIsSkippedOnATopicThatIsNotCompacted() throws Exception {
        String settings = fromTopic(1);
        kafka.send(Stream.of("I|1|a|1", "I|2|b|1", "D|1", null).map(line -> new ProducerRecord<>(name, "key", line)));

        assertThat(run("run", "cdc-to-kudu", settings, TO_END))
                .as(err::toString)
                .isZero();

        assertThat(rows(name)).containsExactly("2 b");
    }

    @Test
    void aKeyOnTwoPartitionsFailsTheJobUnlessAnyOrderWillDo() throws Exception {
        String settings = fromTopic(2, "kafka.stop-at-end=true");
        kafka.send(Stream.of(0, 1).map(partition -> new ProducerRecord<>(name, partition, null, "U|1|same|1")));

        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(1);
        assertThat(err.toString()).contains("kudu.any-order=true");

        assertThat(run("run", "cdc-to-kudu", settings, "--kudu.any-order=true"))
                .as(err::toString)
                .isZero();
        assertThat(rows(name)).containsExactly("1 same");
    }

    @Test
    void eventsOfOneUserMayBeOnTwoPartitionsIfEachHasARowOfItsOwn() throws Exception {
        String users = name + "_users";
        KuduCluster.at(kudu.masters())
                .createIfAbsent(NewTable.of(TableSchema.parse(users, "name:string:key,price:decimal(9,2)")));
        String settings = fromTopic(
                2,
                "enrich.event-columns=id,name",
                "enrich.key=name",
                "enrich.columns=price",
                "enrich.placement=partitioned",
                "enrich.table=" + users);
        kafka.send(IntStream.range(0, 200)
                .mapToObj(id -> new ProducerRecord<>(name, id % 2, "key", id + ",user" + id % 5)));
        kafka.send(Stream.of(new ProducerRecord<>(name, "key", null)));

        assertThat(run("run", "enrich", settings, TO_END)).as(err::toString).isZero();

        assertThat(rows(name)).hasSize(200);
    }

    @Test
    void messagesThatExpiredUnreadFailTheJobAlsoWhenKafkaHasForgottenItsGroup() throws Exception {
        String settings = fromTopic(1, "kafka.stop-at-end=true", "kafka.group=" + name);
        kafka.send(name, "I|1|a|1");
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
        kafka.send(name, "I|2|b|1", "I|3|c|1");
        expireBefore(2);
        kafka.admin().deleteConsumerGroups(List.of(name)).all().get();

        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(1);

        assertThat(err.toString()).contains("offsets 1 to 1");
    }

    @Test
    void aColumnThatTheTableGainedBetweenTwoRunsToTheEndIsNotGuessedAt() throws Exception {
        String settings = fromTopic(1, "kafka.stop-at-end=true");
        kafka.send(name, "I|1|a|1");
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
        kudu.client().alterTable(name, new AlterTableOptions().addNullableColumn("stock", Type.INT32));
        kafka.send(name, "I|2|b|70|5");

        assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(2);
        assertThat(err.toString()).contains("cdc.columns", "cdc.accept-new-columns=true");

        assertThat(run("run", "cdc-to-kudu", settings, "--cdc.columns=id,name,stock,price"))
                .isZero();
        assertThat(kudu.rows(name)).contains(List.of(2L, "b", new BigDecimal("5.00"), 70));
    }

    /** The name of the file and its content are stored, and so may never change. */
    @Test
    void aFinishedRunLeavesItsOffsetsAndColumns() throws Exception {
        String settings = fromTopic(1, "kafka.stop-at-end=true");
        kafka.send(name, "I|1|a|1");

        assertThat(run("run", "cdc-to-kudu", settings)).isZero();

        try (Stream<Path> files = Files.list(folder.resolve("state"))) {
            Path note = files.filter(file -> file.toString().endsWith(".finished-v1"))
                    .collect(MoreCollectors.onlyElement());
            assertThat(Files.readAllLines(note)).contains("columns=id,name,price", "offset.0." + name + "=1");
        }
    }
}
