package dev.sluice.cdc;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.SluiceTypes;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Makes a message of each Kafka record. */
final class MessageDeserializer implements KafkaRecordDeserializationSchema<Message> {
    private static final long serialVersionUID = 1L;

    static {
        KafkaShutdown.prepare();
    }

    private final StartingOffsets start;
    private final ImmutableList<String> needingOffsets;

    /**
     * Creates a deserializer that makes sure the group has committed offsets for the topics in {@code needingOffsets}.
     * In Flink's own source, opening the deserializer is the only Sluice code that runs before a restored reader asks
     * for those offsets.
     */
    MessageDeserializer(StartingOffsets start, List<String> needingOffsets) {
        this.start = start;
        this.needingOffsets = ImmutableList.copyOf(needingOffsets);
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) {
        if (!needingOffsets.isEmpty()) {
            start.commitWhereAbsent(needingOffsets);
        }
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Message> out) {
        Header[] headers = record.headers().toArray();
        out.collect(new Message(
                record.key(),
                record.value(),
                Origin.kafka(record.topic(), record.partition(), record.offset()),
                headers.length == 0
                        ? List.of()
                        : Arrays.stream(headers)
                                .map(header -> new Message.Header(header.key(), header.value()))
                                .toList(),
                record.timestamp()));
    }

    @Override
    public TypeInformation<Message> getProducedType() {
        return SluiceTypes.messages();
    }
}
