package dev.sluice.cdc;

import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.SluiceTypes;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetResetStrategy;

/** Reads Kafka records as {@link Message}s that know their topic, partition and offset. Needs {@code flink-connector-kafka}. */
public final class KafkaMessages {
    private KafkaMessages() {}

    /**
     * Returns Flink's own builder, set to start from the group's offsets or else the earliest, to commit offsets on
     * checkpoints, and to read only committed transactions.
     */
    public static KafkaSourceBuilder<Message> source(String servers, String group, String... topics) {
        return KafkaSource.<Message>builder()
                .setBootstrapServers(servers)
                .setGroupId(group)
                .setTopics(topics)
                .setDeserializer(new Deserializer())
                .setStartingOffsets(committedOrEarliest())
                .setProperty("isolation.level", "read_committed");
    }

    @SuppressWarnings("deprecation") // The connector takes nothing else.
    private static OffsetsInitializer committedOrEarliest() {
        return OffsetsInitializer.committedOffsets(OffsetResetStrategy.EARLIEST);
    }

    private static final class Deserializer implements KafkaRecordDeserializationSchema<Message> {
        private static final long serialVersionUID = 1L;

        static {
            KafkaShutdown.prepare();
        }

        @Override
        public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Message> out) {
            out.collect(new Message(
                    record.key(), record.value(), Origin.kafka(record.topic(), record.partition(), record.offset())));
        }

        @Override
        public TypeInformation<Message> getProducedType() {
            return SluiceTypes.messages();
        }
    }
}
