package dev.sluice.core;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads rows. A row of a known schema carries only the schema's fingerprint. Any other carries its schema,
 * since the reader has no other way to learn it. Not thread-safe.
 */
final class RowCodec {
    private static final int KNOWN = 0;
    private static final int INLINE = 1;

    private final List<TableSchema> known;
    private final Set<TableSchema> readable;
    private final Map<TableSchema, byte[]> headers = new HashMap<>();
    private final Map<Long, TableSchema> byFingerprint = new HashMap<>();
    // Streams hold long runs of one schema, and comparing identity is much cheaper than a look-up.
    private @Nullable TableSchema lastWritten;
    private byte[] lastHeader = {};
    private @Nullable TableSchema lastRead;
    private long lastFingerprint;

    /**
     * Creates a codec that writes the {@code known} schemas as fingerprints, and can also read those of
     * {@code knownToOthers}.
     */
    RowCodec(List<TableSchema> known, Set<TableSchema> knownToOthers) {
        this.known = known;
        readable = ImmutableSet.copyOf(Iterables.concat(known, knownToOthers));
    }

    @SuppressWarnings("ReferenceEquality")
    void write(PackedRow row, DataOutputView out) throws IOException {
        if (row.schema != lastWritten) {
            lastHeader = headers.computeIfAbsent(row.schema, this::header);
            lastWritten = row.schema;
        }
        out.write(lastHeader);
        writeBytes(row.bytes, out);
    }

    PackedRow read(DataInputView in) throws IOException {
        boolean inline = in.readByte() == INLINE;
        long fingerprint = in.readLong();
        TableSchema schema =
                fingerprint == lastFingerprint && lastRead != null ? lastRead : byFingerprint.get(fingerprint);
        if (schema == null) {
            schema = inline ? decode(readBytes(in)) : findKnown(fingerprint);
            byFingerprint.put(fingerprint, schema);
        } else if (inline) {
            in.skipBytesToRead(in.readInt());
        }
        lastRead = schema;
        lastFingerprint = fingerprint;
        return new PackedRow(schema, readBytes(in));
    }

    private byte[] header(TableSchema schema) {
        byte[] encoded = encode(schema);
        boolean inline = !known.contains(schema);
        ByteArrayDataOutput header = ByteStreams.newDataOutput();
        header.writeByte(inline ? INLINE : KNOWN);
        header.writeLong(fingerprint(encoded));
        if (inline) {
            header.writeInt(encoded.length);
            header.write(encoded);
        }
        return header.toByteArray();
    }

    /**
     * Finds the schema with this fingerprint. It also tries each schema without its last columns, because an unaligned
     * checkpoint may hold rows from before those were added.
     */
    private TableSchema findKnown(long fingerprint) throws IOException {
        int widest = readable.stream().mapToInt(TableSchema::size).max().orElse(0);
        for (int added = 0; added < widest; added++) {
            for (TableSchema schema : readable) {
                if (added < schema.size()) {
                    TableSchema earlier = added == 0
                            ? schema
                            : TableSchema.of(schema.table(), schema.columns().subList(0, schema.size() - added));
                    if (fingerprint(encode(earlier)) == fingerprint) {
                        return earlier;
                    }
                }
            }
        }
        throw new IOException(
                "A row in flight has a schema that this job does not know, which happens when an unaligned"
                        + " checkpoint is restored after a column was dropped or renamed. Restore from a savepoint or an aligned checkpoint");
    }

    private static long fingerprint(byte[] encodedSchema) {
        return Hashing.farmHashFingerprint64().hashBytes(encodedSchema).asLong();
    }

    static byte[] encode(TableSchema schema) {
        ByteArrayDataOutput out = ByteStreams.newDataOutput();
        out.writeUTF(schema.table());
        out.writeInt(schema.size());
        for (Column column : schema.columns()) {
            out.writeUTF(column.name());
            out.writeUTF(column.type().name());
            out.writeInt(column.size());
            out.writeByte(column.scale());
            out.writeBoolean(column.nullable());
            out.writeBoolean(column.key());
        }
        return out.toByteArray();
    }

    static TableSchema decode(byte[] encoded) {
        ByteArrayDataInput in = ByteStreams.newDataInput(encoded);
        String table = in.readUTF();
        List<Column> columns = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            columns.add(new Column(
                    in.readUTF(),
                    ColumnType.valueOf(in.readUTF()),
                    in.readInt(),
                    in.readByte(),
                    in.readBoolean(),
                    in.readBoolean()));
        }
        return TableSchema.of(table, columns);
    }

    static void writeBytes(byte[] bytes, DataOutputView out) throws IOException {
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    static byte[] readBytes(DataInputView in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return bytes;
    }
}
