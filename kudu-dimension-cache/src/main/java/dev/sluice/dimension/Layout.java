package dev.sluice.dimension;

import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The columns of a snapshot's rows, and those of them that are joined on. */
record Layout(TableSchema schema, List<String> joinKeys) implements Serializable {
    int[] joinColumns() {
        return joinKeys.stream().mapToInt(schema::indexOf).toArray();
    }

    void write(DataOutputView out) throws IOException {
        byte[] encoded = schema.toBytes();
        out.writeInt(encoded.length);
        out.write(encoded);
        out.writeInt(joinKeys.size());
        for (String key : joinKeys) {
            out.writeUTF(key);
        }
    }

    static Layout read(DataInputView in) throws IOException {
        byte[] encoded = new byte[in.readInt()];
        in.readFully(encoded);
        List<String> keys = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            keys.add(in.readUTF());
        }
        return new Layout(TableSchema.fromBytes(encoded), List.copyOf(keys));
    }
}
