package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs {@code replicate.sql} on real servers. */
@Tag("slow")
class SqlFeedsTest extends RunTestBase {

    private int replicate() throws Exception {
        String script = Files.readString(Path.of("../examples/sql", "replicate.sql"))
                .replaceAll("\\bitems\\b|sluice-sql-replicate", name)
                .replace("'format'", "'scan.bounded.mode' = 'latest-offset', 'format'");
        return run(
                "run",
                "sql",
                "--script=" + file(script),
                "--job.state-folder=" + folder,
                "--flink.restart-strategy.type=none",
                "--kudu.masters=" + kudu.masters(),
                "--kafka.servers=" + kafka.servers());
    }

    @Test
    void aNewGroupStartsAtTheEarliestButExpiredOffsetsFailTheRun() throws Exception {
        createTopic(name, 1, Map.of());
        createTable(name);
        kudu.upsert(name, Stream.of(List.of(9L, "loaded", BigDecimal.ONE)));
        kafka.send(name, "I|1|bolt|0.25", "D|9");
        assertThat(replicate()).as(err::toString).isZero();
        assertThat(kudu.rows(name)).containsExactly(List.of(1L, "bolt", new BigDecimal("0.25")));

        TopicPartition partition = new TopicPartition(name, 0);
        kafka.admin()
                .alterConsumerGroupOffsets(name, Map.of(partition, new OffsetAndMetadata(2)))
                .all()
                .get();
        kafka.send(name, "D|1", "I|2|nut|0.10");
        expireBefore(3);

        assertThat(replicate()).isEqualTo(1);
        assertThat(err.toString()).contains("offset=2", "out of range", name);
        assertThat(kudu.rows(name)).hasSize(1);
    }
}
