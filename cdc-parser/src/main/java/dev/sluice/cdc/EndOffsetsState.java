package dev.sluice.cdc;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.kafka.common.TopicPartition;

/**
 * The checkpointed state of an {@link EndOffsetsEnumerator}.
 *
 * @param positions each partition's position, used unless a reader's state has one; a reader drops a partition that it
 *     has finished
 * @param begunByFlink whether the state was first written by Flink's own source, which keeps a finished partition's
 *     position only in the consumer group of that time
 */
record EndOffsetsState(Map<TopicPartition, Long> positions, boolean begunByFlink) {
    static final EndOffsetsState NEW = new EndOffsetsState(Map.of(), false);

    static final class Serializer implements SimpleVersionedSerializer<EndOffsetsState> {
        /** The versions below this one are those of Flink's own enumerator. */
        private static final int VERSION = 1001;

        @Override
        public int getVersion() {
            return VERSION;
        }

        @Override
        public byte[] serialize(EndOffsetsState state) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(256);
            out.writeInt(state.positions().size());
            for (Map.Entry<TopicPartition, Long> position : state.positions().entrySet()) {
                out.writeUTF(position.getKey().topic());
                out.writeInt(position.getKey().partition());
                out.writeLong(position.getValue());
            }
            out.writeBoolean(state.begunByFlink());
            return out.getCopyOfBuffer();
        }

        @Override
        public EndOffsetsState deserialize(int version, byte[] stored) throws IOException {
            if (version < VERSION) {
                return new EndOffsetsState(Map.of(), true);
            }
            if (version > VERSION) {
                throw new IOException(
                        "The Kafka source's state has version " + version + "; restore it with a newer Sluice");
            }
            DataInputDeserializer in = new DataInputDeserializer(stored);
            Map<TopicPartition, Long> positions = new HashMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                positions.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
            }
            return new EndOffsetsState(positions, in.readBoolean());
        }
    }
}
