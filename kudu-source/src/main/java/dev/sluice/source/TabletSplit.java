package dev.sluice.source;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * One tablet's part of a scan.
 *
 * @param tabletId the tablet that had the token's keys when the scan began; empty if the split was stored in version 1
 * @param token Kudu's own description, with the columns, filters and timestamp
 * @param emitted how many of the rows that Kudu returned have been dealt with
 */
@SuppressWarnings("ArrayRecordComponent") // Flink compares splits by their id.
record TabletSplit(String splitId, String tabletId, byte[] token, long emitted) implements SourceSplit {
    TabletSplit withEmitted(long rows) {
        return new TabletSplit(splitId, tabletId, token, rows);
    }

    /** The stored form of one split. */
    static final class Serializer implements SimpleVersionedSerializer<TabletSplit> {
        @Override
        public int getVersion() {
            return 2;
        }

        @Override
        public byte[] serialize(TabletSplit split) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(split.token.length + Long.SIZE);
            out.writeUTF(split.splitId);
            out.writeLong(split.emitted);
            out.writeUTF(split.tabletId);
            out.write(split.token);
            return out.getCopyOfBuffer();
        }

        @Override
        public TabletSplit deserialize(int version, byte[] bytes) throws IOException {
            if (version > getVersion()) {
                throw new IOException(
                        "A stored scan has format version " + version + "; restore it with a newer Sluice");
            }
            DataInputDeserializer in = new DataInputDeserializer(bytes);
            String id = in.readUTF();
            long emitted = in.readLong();
            String tabletId = version == 1 ? "" : in.readUTF();
            return new TabletSplit(id, tabletId, Arrays.copyOfRange(bytes, in.getPosition(), bytes.length), emitted);
        }
    }

    /** The stored form of the splits that no reader has yet. */
    static final class ListSerializer implements SimpleVersionedSerializer<List<TabletSplit>> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(List<TabletSplit> splits) throws IOException {
            DataOutputSerializer out = new DataOutputSerializer(Long.SIZE);
            SimpleVersionedSerialization.writeVersionAndSerializeList(new Serializer(), splits, out);
            return out.getCopyOfBuffer();
        }

        @Override
        public List<TabletSplit> deserialize(int version, byte[] bytes) throws IOException {
            return SimpleVersionedSerialization.readVersionAndDeserializeList(
                    new Serializer(), new DataInputDeserializer(bytes));
        }
    }
}
