package dev.sluice.cli.replay;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.examples.CdcToKudu;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.compression.StandardDeCompressors;
import org.apache.flink.core.fs.Path;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What is still there of a job's input, read from its beginning without touching the job's offsets. */
abstract class PastInput {
    static PastInput of(Settings settings) {
        return settings.isGiven(CdcToKudu.FILES)
                ? new InFiles(new Path(settings.get(CdcToKudu.FILES)))
                : new InTopics(settings);
    }

    /** Reads what earlier calls have not, up to the present end. */
    abstract void readOn(ChangeReader reader, Consumer<Change> changes, Consumer<DeadLetter> badLines)
            throws IOException;

    private static final class InFiles extends PastInput {
        private final Path folder;
        private final Set<String> read = new HashSet<>();

        InFiles(Path folder) {
            this.folder = folder;
        }

        @Override
        void readOn(ChangeReader reader, Consumer<Change> changes, Consumer<DeadLetter> badLines) throws IOException {
            if (!folder.getFileSystem().exists(folder)) {
                return;
            }
            for (FileSourceSplit file : CdcFiles.list(folder)) {
                Path path = file.path();
                if (read.add(path.toString())) {
                    InflaterInputStreamFactory<?> compression =
                            StandardDeCompressors.getDecompressorForFileName(path.getName());
                    try (InputStream stored = path.getFileSystem().open(path);
                            InputStream lines = compression == null ? stored : compression.create(stored)) {
                        reader.read(lines, Origin.of(path.toString()), changes, badLines);
                    }
                }
            }
        }
    }

    private static final class InTopics extends PastInput {
        private final Settings settings;
        private final Map<TopicPartition, Long> positions = new HashMap<>();

        InTopics(Settings settings) {
            this.settings = settings;
        }

        @Override
        void readOn(ChangeReader reader, Consumer<Change> changes, Consumer<DeadLetter> badLines) {
            if (!settings.isGiven(KafkaMessageOptions.TOPIC)) {
                return;
            }
            Map<String, Object> client = settings.kafkaClient();
            client.remove(ConsumerConfig.GROUP_ID_CONFIG);
            client.putIfAbsent(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
            client.putAll(Map.of(
                    ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false,
                    ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false,
                    ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none"));
            try (KafkaConsumer<byte[], byte[]> kafka =
                    new KafkaConsumer<>(client, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
                List<TopicPartition> partitions = settings.list(KafkaMessageOptions.TOPIC).stream()
                        .flatMap(topic -> kafka.partitionsFor(topic).stream())
                        .map(info -> new TopicPartition(info.topic(), info.partition()))
                        .toList();
                kafka.assign(partitions);
                kafka.beginningOffsets(partitions).forEach(positions::putIfAbsent);
                positions.forEach(kafka::seek);
                Map<TopicPartition, Long> ends = kafka.endOffsets(partitions);
                while (ends.entrySet().stream().anyMatch(end -> kafka.position(end.getKey()) < end.getValue())) {
                    for (ConsumerRecord<byte[], byte[]> record : kafka.poll(Duration.ofMillis(100))) {
                        reader.read(
                                new Message(
                                        record.key(),
                                        record.value(),
                                        Origin.kafka(record.topic(), record.partition(), record.offset())),
                                changes,
                                badLines);
                    }
                }
                partitions.forEach(partition -> positions.put(partition, kafka.position(partition)));
            }
        }
    }
}
