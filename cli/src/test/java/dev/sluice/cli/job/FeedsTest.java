package dev.sluice.cli.job;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The job on feeds of many tables, with dead letters, from Kafka and from files. */
@ExtendWith(Servers.class)
@Tag(LocalFlink.EVERY_FLINK)
class FeedsTest {
    private final Job job = new CdcToKuduProgram();
    private final TestKudu kudu;
    private final String items = Names.unique("items");
    private final String tags = Names.unique("tags");

    FeedsTest(TestKudu kudu) {
        this.kudu = kudu;
        KuduCluster cluster = KuduCluster.at(kudu.masters());
        cluster.createIfAbsent(NewTable.of(TableSchema.parse(items, "id:int32:key,name:string")));
        cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(tags, "tag:string:key")).rangePartition("tag", "a", "x"));
    }

    private JobClient start(String... settings) throws Exception {
        return job.start(Settings.of(
                job.settings(),
                ObjectArrays.concat(
                        new String[] {
                            "kudu.masters=" + kudu.masters(), "job.parallelism=2", "flink.restart-strategy.type=none"
                        },
                        settings,
                        String.class)));
    }

    @Test
    void manyTablesShareATopicAndOneGainsAColumnOnTheWay(TestKafka kafka) throws Exception {
        String topic = kafka.newTopic("feed", 1);
        String dead = kafka.newTopic("dead", 1);
        kafka.send(
                topic,
                "I,item,shop,1,bolt\nI,item,shop,x,bad\nI," + tags + ",shop,new\nI," + tags
                        + ",shop,zinc\nI,log,audit,1",
                null);
        JobClient running = start(
                "kafka.servers=" + kafka.servers(),
                "kafka.topic=" + topic,
                "kafka.group=" + topic,
                "cdc.dialect=ticdc",
                "cdc.table.shop.item=" + items,
                "cdc.accept-new-columns=true",
                "cdc.include-tables=shop\\..*",
                "dead-letters.topic=" + dead);
        LocalFlink.awaitWhileRunning(
                running,
                "the first message has landed",
                () -> kudu.rows(items).size() == 1 && kafka.read(dead).size() == 2);

        kudu.client().alterTable(items, new AlterTableOptions().addNullableColumn("size", Type.INT32));
        kafka.send(topic, "I,item,shop,2,nut,8\nI,item,shop,3,older");
        LocalFlink.awaitWhileRunning(
                running, "the second message has landed", () -> kudu.rows(items).size() == 3);
        LocalFlink.cancel(running);

        assertThat(kudu.rows(items))
                .containsExactlyInAnyOrder(
                        Arrays.asList(1, "bolt", null), List.of(2, "nut", 8), Arrays.asList(3, "older", null));
        assertThat(kudu.rows(tags)).containsExactly(List.of("new"));
        assertThat(kafka.read(dead))
                .map(ConsumerRecord::value)
                .contains("I,item,shop,x,bad")
                .anyMatch(letter -> letter.contains("zinc"));
    }

    @Test
    @Tag("slow")
    void aTombstoneDeletesTheRowOfItsKey(TestKafka kafka) throws Exception {
        String topic = kafka.newTopic("feed", 1);
        kudu.upsert(items, Stream.of(List.of(1, "deleted"), List.of(2, "kept")));
        kafka.send(Stream.of(new ProducerRecord<>(topic, "1", null), new ProducerRecord<>(topic, "3", "I|3|new")));
        start(
                        "kafka.servers=" + kafka.servers(),
                        "kafka.topic=" + topic,
                        "kafka.group=" + topic,
                        "kafka.stop-at-end=true",
                        "kudu.table=" + items,
                        "cdc.tombstones=delete")
                .getJobExecutionResult()
                .get();
        assertThat(kudu.rows(items)).containsExactlyInAnyOrder(List.of(2, "kept"), List.of(3, "new"));
    }

    @Test
    void filesAreReadInNameOrder(@TempDir Path folder) throws Exception {
        Path feed = Files.createDirectory(folder.resolve("feed"));
        for (int file : List.of(3, 11, 7, 1, 9, 5)) {
            Files.writeString(
                    feed.resolve("CDC%06d.csv".formatted(file)),
                    IntStream.rangeClosed(file, 11)
                                    .mapToObj(id -> "U," + id + ",from " + file + "\r\n")
                                    .collect(joining())
                            + (file == 9 ? "oops" : ""));
        }
        DeadLetterFolder letters = DeadLetterFolder.at(folder.resolve("letters").toString());
        start(
                        "files.path=" + feed,
                        "kudu.table=" + items,
                        "cdc.dialect=aws-dms",
                        "dead-letters.folder=" + folder.resolve("letters"))
                .getJobExecutionResult()
                .get();

        assertThat(kudu.rows(items))
                .hasSameElementsAs(IntStream.rangeClosed(1, 11)
                        .mapToObj(id -> List.<Object>of(id, "from " + (id - (id + 1) % 2)))
                        .toList());
        assertThat(letters.read()).singleElement().asString().contains("CDC000009.csv, line 4");
    }
}
