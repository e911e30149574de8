package dev.sluice.cdc;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.Message;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.KafkaSourceEnumState;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.lineage.LineageVertexProvider;

/** Flink's Kafka source, with readers that explain a gap. The readers' state keeps Flink's format. */
abstract class KafkaMessageSource<S>
        implements Source<Message, KafkaPartitionSplit, S>, ResultTypeQueryable<Message>, LineageVertexProvider {
    private static final long serialVersionUID = 1L;

    final KafkaSource<Message> kafka;
    final KafkaOffsets offsets;
    final String formerGroup;

    private KafkaMessageSource(KafkaSource<Message> kafka, KafkaOffsets offsets, String formerGroup) {
        this.kafka = kafka;
        this.offsets = offsets;
        this.formerGroup = formerGroup;
    }

    @Override
    public final SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
        return kafka.getSplitSerializer();
    }

    @Override
    public final TypeInformation<Message> getProducedType() {
        return kafka.getProducedType();
    }

    @Override
    public final LineageVertex getLineageVertex() {
        return kafka.getLineageVertex();
    }

    static final class Endless extends KafkaMessageSource<KafkaSourceEnumState> {
        private static final long serialVersionUID = 1L;

        Endless(KafkaSource<Message> kafka, KafkaOffsets offsets, String formerGroup) {
            super(kafka, offsets, formerGroup);
        }

        @Override
        public Boundedness getBoundedness() {
            return Boundedness.CONTINUOUS_UNBOUNDED;
        }

        @Override
        public SourceReader<Message, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
            return new MessageReader(kafka.createReader(context), offsets, formerGroup);
        }

        @Override
        public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> createEnumerator(
                SplitEnumeratorContext<KafkaPartitionSplit> context) {
            return kafka.createEnumerator(context);
        }

        @Override
        public SplitEnumerator<KafkaPartitionSplit, KafkaSourceEnumState> restoreEnumerator(
                SplitEnumeratorContext<KafkaPartitionSplit> context, KafkaSourceEnumState state) throws IOException {
            return kafka.restoreEnumerator(context, state);
        }

        @Override
        public SimpleVersionedSerializer<KafkaSourceEnumState> getEnumeratorCheckpointSerializer() {
            return kafka.getEnumeratorCheckpointSerializer();
        }
    }

    /**
     * The bounded source. Flink's own never ends once it is restored, and would keep the end offsets that it first
     * found.
     */
    static final class ToEnd extends KafkaMessageSource<EndOffsetsState> {
        private static final long serialVersionUID = 1L;

        private final ImmutableList<String> topics;

        ToEnd(KafkaSource<Message> kafka, KafkaOffsets offsets, String formerGroup, List<String> topics) {
            super(kafka, offsets, formerGroup);
            this.topics = ImmutableList.copyOf(topics);
        }

        @Override
        public Boundedness getBoundedness() {
            return Boundedness.BOUNDED;
        }

        @Override
        public SourceReader<Message, KafkaPartitionSplit> createReader(SourceReaderContext context) throws Exception {
            return new EndOffsetsReader(kafka.createReader(context), offsets, formerGroup, context);
        }

        @Override
        public EndOffsetsEnumerator createEnumerator(SplitEnumeratorContext<KafkaPartitionSplit> context) {
            return new EndOffsetsEnumerator(
                    context, () -> offsets.unread(offsets.group(), topics), EndOffsetsState.NEW, false);
        }

        @Override
        public EndOffsetsEnumerator restoreEnumerator(
                SplitEnumeratorContext<KafkaPartitionSplit> context, EndOffsetsState state) {
            String group = state.begunByFlink() ? formerGroup : offsets.group();
            return new EndOffsetsEnumerator(context, () -> offsets.unread(group, topics), state, true);
        }

        @Override
        public SimpleVersionedSerializer<EndOffsetsState> getEnumeratorCheckpointSerializer() {
            return new EndOffsetsState.Serializer();
        }
    }
}
