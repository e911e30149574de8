package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** The stored form of each record type. A constant's name is in savepoints, and its bytes may never change. */
enum RecordFormat {
    ROW_V1(PackedRow.class) {
        @Override
        void write(Object record, RowCodec rows, DataOutputView out) throws IOException {
            rows.write((PackedRow) record, out);
        }

        @Override
        Object read(RowCodec rows, DataInputView in) throws IOException {
            return rows.read(in);
        }
    },
    CHANGE_V1(Change.class) {
        @Override
        void write(Object record, RowCodec rows, DataOutputView out) throws IOException {
            Change change = (Change) record;
            out.writeByte(change.operation().code);
            rows.write(change.row(), out);
            writeOrigin(change.origin(), out);
        }

        @Override
        Object read(RowCodec rows, DataInputView in) throws IOException {
            return new Change(Operation.ofCode(in.readByte()), rows.read(in), readOrigin(in));
        }
    },
    /**
     * Each message says in its first byte which layout it has, since records in flight in an unaligned checkpoint come
     * without a format's name. In the first layout, that byte is 0 or 1 and tells whether there is a key. The second
     * layout puts a marker, the timestamp and the headers in front of the first.
     */
    MESSAGE_V1(Message.class) {
        private static final byte SECOND_LAYOUT = 2;

        @Override
        void write(Object record, RowCodec rows, DataOutputView out) throws IOException {
            Message message = (Message) record;
            if (message.timestampMillis() != Message.NO_TIMESTAMP
                    || !message.headers().isEmpty()) {
                out.writeByte(SECOND_LAYOUT);
                out.writeLong(message.timestampMillis());
                out.writeInt(message.headers().size());
                for (Message.Header header : message.headers()) {
                    RowCodec.writeBytes(header.name().getBytes(UTF_8), out);
                    writeNullable(header.value(), out);
                }
            }
            writeNullable(message.key(), out);
            writeNullable(message.value(), out);
            writeOrigin(message.origin(), out);
        }

        @Override
        Object read(RowCodec rows, DataInputView in) throws IOException {
            byte first = in.readByte();
            if (first != SECOND_LAYOUT) {
                return new Message(first == 0 ? null : RowCodec.readBytes(in), readNullable(in), readOrigin(in));
            }
            long timestampMillis = in.readLong();
            List<Message.Header> headers = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                headers.add(new Message.Header(new String(RowCodec.readBytes(in), UTF_8), readNullable(in)));
            }
            return new Message(readNullable(in), readNullable(in), readOrigin(in), headers, timestampMillis);
        }
    },
    DEAD_LETTER_V1(DeadLetter.class) {
        @Override
        void write(Object record, RowCodec rows, DataOutputView out) throws IOException {
            RowCodec.writeBytes(((DeadLetter) record).toJson().getBytes(UTF_8), out);
        }

        @Override
        Object read(RowCodec rows, DataInputView in) throws IOException {
            return DeadLetter.fromJson(new String(RowCodec.readBytes(in), UTF_8));
        }
    };

    final Class<?> recordClass;

    RecordFormat(Class<?> recordClass) {
        this.recordClass = recordClass;
    }

    abstract void write(Object record, RowCodec rows, DataOutputView out) throws IOException;

    abstract Object read(RowCodec rows, DataInputView in) throws IOException;

    private static void writeNullable(byte @Nullable [] bytes, DataOutputView out) throws IOException {
        out.writeBoolean(bytes != null);
        if (bytes != null) {
            RowCodec.writeBytes(bytes, out);
        }
    }

    private static byte @Nullable [] readNullable(DataInputView in) throws IOException {
        return in.readBoolean() ? RowCodec.readBytes(in) : null;
    }

    private static void writeOrigin(Origin origin, DataOutputView out) throws IOException {
        boolean known = !origin.equals(Origin.UNKNOWN);
        out.writeBoolean(known);
        if (known) {
            RowCodec.writeBytes(origin.source().getBytes(UTF_8), out);
            out.writeInt(origin.partition());
            out.writeLong(origin.offset());
            out.writeLong(origin.line());
        }
    }

    private static Origin readOrigin(DataInputView in) throws IOException {
        return in.readBoolean()
                ? new Origin(new String(RowCodec.readBytes(in), UTF_8), in.readInt(), in.readLong(), in.readLong())
                : Origin.UNKNOWN;
    }
}
