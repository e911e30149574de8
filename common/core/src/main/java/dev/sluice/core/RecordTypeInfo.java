package dev.sluice.core;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.MapMaker;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Flink's description of one of Sluice's record types. */
final class RecordTypeInfo<T> extends TypeInformation<T> {
    private static final long serialVersionUID = 1L;

    /**
     * The schemas of each job's streams, keyed by the {@link SerializerConfig} that all of the job's serializers share.
     * A union is read with its first input's type, but each input writes with its own, so the reader must know every
     * schema. Flink creates all of a job's serializers before it ships any, so each is shipped with the complete set.
     */
    private static final Map<SerializerConfig, Set<TableSchema>> SCHEMAS_BY_JOB =
            new MapMaker().weakKeys().makeMap();

    private final RecordFormat format;
    private final ImmutableList<TableSchema> schemas;

    RecordTypeInfo(RecordFormat format, Collection<TableSchema> schemas) {
        this.format = format;
        this.schemas = ImmutableList.copyOf(schemas);
    }

    List<TableSchema> schemas() {
        return schemas;
    }

    @Override
    public TypeSerializer<T> createSerializer(SerializerConfig config) {
        Set<TableSchema> inJob = SCHEMAS_BY_JOB.computeIfAbsent(config, job -> ConcurrentHashMap.newKeySet());
        inJob.addAll(schemas);
        return new RecordSerializer<>(format, schemas, inJob);
    }

    /** Implements the overload that Flink 1.20 declares. */
    @SuppressWarnings("unused")
    public TypeSerializer<T> createSerializer(ExecutionConfig config) {
        return createSerializer(config.getSerializerConfig());
    }

    @Override
    @SuppressWarnings("unchecked")
    public Class<T> getTypeClass() {
        return (Class<T>) format.recordClass;
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof RecordTypeInfo;
    }

    /** Ignores the schemas, which only make the bytes shorter, so that streams of different tables can be united. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordTypeInfo<?> that && format == that.format;
    }

    @Override
    public int hashCode() {
        return format.name().hashCode();
    }

    @Override
    public String toString() {
        return format.recordClass.getSimpleName();
    }
}
