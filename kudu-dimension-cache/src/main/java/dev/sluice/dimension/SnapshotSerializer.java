package dev.sluice.dimension;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.internal.ImmutableSerializer;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes a broadcast dimension's state. Savepoints name this class, and its bytes may never change. */
@Internal
public final class SnapshotSerializer extends ImmutableSerializer<Snapshot> {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Snapshot snapshot, DataOutputView out) throws IOException {
        snapshot.layout().write(out);
        out.writeLong(snapshot.takenAtMillis());
        out.writeInt(snapshot.rows());
        try {
            snapshot.forEachChangeSince(null, (row, deleted) -> {
                try {
                    out.writeInt(RowBytes.of(row).length);
                    out.write(RowBytes.of(row));
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    @Override
    public Snapshot deserialize(DataInputView in) throws IOException {
        Layout layout = Layout.read(in);
        long takenAtMillis = in.readLong();
        int count = in.readInt();
        Snapshot.Editor rows = Snapshot.empty(layout, count);
        for (int i = 0; i < count; i++) {
            rows.apply(readRow(layout, in), false);
        }
        return rows.finish(takenAtMillis);
    }

    static PackedRow readRow(Layout layout, DataInputView in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return RowBytes.wrap(layout.schema(), bytes);
    }

    @Override
    public SnapshotSerializer duplicate() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SnapshotSerializer;
    }

    @Override
    public int hashCode() {
        return SnapshotSerializer.class.hashCode();
    }

    @Override
    public TypeSerializerSnapshot<Snapshot> snapshotConfiguration() {
        return new Version1();
    }

    /** Identifies this serializer's format in savepoints. */
    public static final class Version1 extends SimpleTypeSerializerSnapshot<Snapshot> {
        public Version1() {
            super(SnapshotSerializer::new);
        }
    }
}
