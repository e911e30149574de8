package dev.sluice.core;

import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;

/**
 * Flink type information for Sluice's records. None uses Kryo.
 *
 * <p>Flink finds these by itself, but then knows no schema, and each row that crosses the network carries its own. Name
 * the schemas, as in {@code .returns(SluiceTypes.changes(orders))}, and their rows carry eight bytes instead.
 */
@PublicEvolving
public final class SluiceTypes {
    private SluiceTypes() {}

    public static TypeInformation<Change> changes(TableSchema... schemas) {
        return changes(List.of(schemas));
    }

    public static TypeInformation<Change> changes(Collection<TableSchema> schemas) {
        return new RecordTypeInfo<>(RecordFormat.CHANGE_V1, schemas);
    }

    public static TypeInformation<PackedRow> rows(TableSchema... schemas) {
        return new RecordTypeInfo<>(RecordFormat.ROW_V1, List.of(schemas));
    }

    public static TypeInformation<Message> messages() {
        return new RecordTypeInfo<>(RecordFormat.MESSAGE_V1, List.of());
    }

    public static TypeInformation<DeadLetter> deadLetters() {
        return new RecordTypeInfo<>(RecordFormat.DEAD_LETTER_V1, List.of());
    }

    /** Returns the schemas that a type from this class was given; none for any other type. */
    public static List<TableSchema> schemasOf(TypeInformation<?> type) {
        return type instanceof RecordTypeInfo<?> ours ? ours.schemas() : List.of();
    }

    /**
     * Returns the schemas that a stream's type was given. A union has only its first input's type, so each input is
     * asked.
     */
    public static List<TableSchema> schemasOf(DataStream<?> stream) {
        return schemasOf(stream.getTransformation()).distinct().toList();
    }

    private static Stream<TableSchema> schemasOf(Transformation<?> step) {
        return step instanceof UnionTransformation || step instanceof PartitionTransformation
                ? step.getInputs().stream().flatMap(SluiceTypes::schemasOf)
                : schemasOf(step.getOutputType()).stream();
    }

    @Internal
    public static final class ChangeFactory extends TypeInfoFactory<Change> {
        @Override
        public TypeInformation<Change> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return changes();
        }
    }

    @Internal
    public static final class RowFactory extends TypeInfoFactory<PackedRow> {
        @Override
        public TypeInformation<PackedRow> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return rows();
        }
    }

    @Internal
    public static final class MessageFactory extends TypeInfoFactory<Message> {
        @Override
        public TypeInformation<Message> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return messages();
        }
    }

    @Internal
    public static final class DeadLetterFactory extends TypeInfoFactory<DeadLetter> {
        @Override
        public TypeInformation<DeadLetter> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return deadLetters();
        }
    }
}
