package dev.sluice.core;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import dev.sluice.core.internal.ImmutableSerializer;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Serializes one of Sluice's record types. They are immutable, so Flink need not copy them between chained operators.
 * Savepoints name this class.
 */
@Internal
public final class RecordSerializer<T> extends ImmutableSerializer<T> {
    private static final long serialVersionUID = 1L;

    private final RecordFormat format;
    private final ImmutableList<TableSchema> schemas;

    /** Schemas that another input of a union may have written. */
    private final Set<TableSchema> othersInJob;

    private transient @Nullable RowCodec rows;

    RecordSerializer(RecordFormat format, Collection<TableSchema> schemas) {
        this(format, schemas, Set.of());
    }

    RecordSerializer(RecordFormat format, Collection<TableSchema> schemas, Set<TableSchema> othersInJob) {
        this.othersInJob = othersInJob;
        this.format = format;
        this.schemas = ImmutableSet.copyOf(schemas).asList();
    }

    @Override
    public void serialize(T record, DataOutputView out) throws IOException {
        format.write(record, rows(), out);
    }

    @Override
    @SuppressWarnings("unchecked")
    public T deserialize(DataInputView in) throws IOException {
        return (T) format.read(rows(), in);
    }

    @Override
    public TypeSerializer<T> duplicate() {
        return new RecordSerializer<>(format, schemas, othersInJob);
    }

    @Override
    public TypeSerializerSnapshot<T> snapshotConfiguration() {
        Snapshot<T> snapshot = new Snapshot<>();
        snapshot.format = format;
        snapshot.schemas.addAll(schemas);
        return snapshot;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordSerializer<?> that && format == that.format && schemas.equals(that.schemas);
    }

    @Override
    public int hashCode() {
        return Objects.hash(format.name(), schemas);
    }

    private RowCodec rows() {
        if (rows == null) {
            rows = new RowCodec(schemas, othersInJob);
        }
        return rows;
    }

    /** Keeps the known schemas with the state, so that stored rows open after their table has changed. */
    public static final class Snapshot<T> implements TypeSerializerSnapshot<T> {
        private final Set<TableSchema> schemas = new LinkedHashSet<>();
        private RecordFormat format = RecordFormat.ROW_V1;

        @Override
        public int getCurrentVersion() {
            return 1;
        }

        @Override
        public void writeSnapshot(DataOutputView out) throws IOException {
            out.writeUTF(format.name());
            out.writeInt(schemas.size());
            for (TableSchema schema : schemas) {
                RowCodec.writeBytes(RowCodec.encode(schema), out);
            }
        }

        @Override
        public void readSnapshot(int version, DataInputView in, ClassLoader loader) throws IOException {
            format = RecordFormat.valueOf(in.readUTF());
            for (int left = in.readInt(); left > 0; left--) {
                schemas.add(RowCodec.decode(RowCodec.readBytes(in)));
            }
        }

        @Override
        public TypeSerializer<T> restoreSerializer() {
            return new RecordSerializer<>(format, schemas);
        }

        @Override
        public TypeSerializerSchemaCompatibility<T> resolveSchemaCompatibility(TypeSerializerSnapshot<T> stored) {
            if (!(stored instanceof Snapshot<T> old) || old.format != format) {
                return TypeSerializerSchemaCompatibility.incompatible();
            }
            return schemas.containsAll(old.schemas)
                    ? TypeSerializerSchemaCompatibility.compatibleAsIs()
                    : TypeSerializerSchemaCompatibility.compatibleWithReconfiguredSerializer(
                            new RecordSerializer<>(format, Sets.union(schemas, old.schemas)));
        }
    }
}
