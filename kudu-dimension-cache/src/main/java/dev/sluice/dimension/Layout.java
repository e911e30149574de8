package dev.sluice.dimension;

import dev.sluice.core.Column;
import dev.sluice.core.RowBytes;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** The columns of a snapshot's rows, and those of them that are joined on. */
record Layout(TableSchema schema, List<String> joinKeys) implements Serializable {
    int[] joinColumns() {
        return joinKeys.stream().mapToInt(schema::indexOf).toArray();
    }

    /** Returns the columns that are joined on, in the key's order. */
    List<Column> keyColumns() {
        return schema.project(joinKeys).columns();
    }

    /** Returns whether every key is read and hashed as it is in the other layout. */
    boolean hasSameKeyTypesAs(Layout other) {
        List<Column> mine = keyColumns();
        List<Column> theirs = other.keyColumns();
        return mine.size() == theirs.size()
                && IntStream.range(0, mine.size()).allMatch(i -> mine.get(i).hasSameTypeAs(theirs.get(i)));
    }

    void write(DataOutputView out) throws IOException {
        byte[] encoded = RowBytes.encodeSchema(schema);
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
        return new Layout(RowBytes.decodeSchema(encoded), List.copyOf(keys));
    }
}
