package dev.sluice.dimension;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import dev.sluice.core.RowBytes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * How snapshots travel to a broadcast's subtasks: as a header, parts that hold the changed rows, and an end. They are
 * never in a checkpoint, so this format may change freely.
 */
final class SnapshotUpdates {
    private static final byte START_EMPTY = 0;
    private static final byte START_FROM_LAST = 1;
    private static final byte ROWS = 2;
    private static final byte END = 3;
    private static final int PART_BYTES = 128 << 10;

    private SnapshotUpdates() {}

    /**
     * Returns the messages that turn the snapshot last sent, if any, into the next. Each is encoded only when asked
     * for.
     */
    static Iterator<byte[]> between(@Nullable Snapshot sent, Snapshot next) throws IOException {
        Snapshot base = sent != null && sent.layout().equals(next.layout()) ? sent : null;
        Queue<byte[]> changed = new ArrayDeque<>();
        Queue<byte[]> deleted = new ArrayDeque<>();
        next.forEachChangeSince(base, (row, isDeleted) -> (isDeleted ? deleted : changed).add(RowBytes.of(row)));
        DataOutputSerializer start = new DataOutputSerializer(256);
        start.writeByte(base == null ? START_EMPTY : START_FROM_LAST);
        next.layout().write(start);
        start.writeInt(next.rows());
        byte[] end = ByteBuffer.allocate(1 + Long.BYTES)
                .put(END)
                .putLong(next.takenAtMillis())
                .array();
        return Iterators.concat(
                Iterators.singletonIterator(start.getCopyOfBuffer()),
                parts(deleted, true),
                parts(changed, false),
                Iterators.singletonIterator(end));
    }

    private static Iterator<byte[]> parts(Queue<byte[]> rows, boolean deleted) {
        return new AbstractIterator<>() {
            @Override
            protected byte @Nullable [] computeNext() {
                if (rows.isEmpty()) {
                    return endOfData();
                }
                ByteArrayDataOutput part = ByteStreams.newDataOutput();
                part.writeByte(ROWS);
                part.writeBoolean(deleted);
                for (int size = 0; size < PART_BYTES && !rows.isEmpty(); ) {
                    byte[] row = rows.remove();
                    part.writeInt(row.length);
                    part.write(row);
                    size += row.length;
                }
                return part.toByteArray();
            }
        };
    }

    /** Builds each snapshot separately from the one in use, so that it appears atomically. */
    static final class Receiver {
        private final MemoryAccount memory;
        private Snapshot.@Nullable Editor next;
        private long olderBytes;

        Receiver(MemoryAccount memory) {
            this.memory = memory;
        }

        /** Returns the snapshot that this message completes, if it does. */
        @Nullable
        Snapshot receive(byte[] message, @Nullable Snapshot current) throws IOException {
            DataInputDeserializer in = new DataInputDeserializer(message);
            byte kind = in.readByte();
            if (kind == START_EMPTY || kind == START_FROM_LAST) {
                next = kind == START_EMPTY
                        ? Snapshot.empty(Layout.read(in), in.readInt())
                        : requireNonNull(current).edit();
                olderBytes = kind == START_EMPTY && current != null ? current.bytes() : 0;
                return null;
            }
            Snapshot.Editor rows = requireNonNull(next);
            if (kind == END) {
                next = null;
                return rows.finish(in.readLong());
            }
            boolean deleted = in.readBoolean();
            while (in.available() > 0) {
                rows.apply(SnapshotSerializer.readRow(rows.layout(), in), deleted);
            }
            memory.set(rows.bytes(), olderBytes);
            return null;
        }
    }
}
