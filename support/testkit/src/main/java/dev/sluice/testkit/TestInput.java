package dev.sluice.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.primitives.Ints;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** A stream that a test feeds while its job runs in this JVM. It has parallelism 1, and a restore rewinds it as Kafka would be. */
public final class TestInput<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Map<UUID, List<Object>> RECORDS = new ConcurrentHashMap<>();
    private static final Object END = new Object();

    private final UUID id = UUID.randomUUID();

    public TestInput<T> add(Collection<? extends T> more) {
        records().addAll(more);
        return this;
    }

    @SafeVarargs
    public final TestInput<T> add(T... more) {
        return add(Arrays.asList(more));
    }

    public TestInput<T> end() {
        records().add(END);
        return this;
    }

    public DataStream<T> in(StreamExecutionEnvironment env, TypeInformation<T> type) {
        return env.fromSource(new Feed<>(this), WatermarkStrategy.noWatermarks(), "Test input", type)
                .setParallelism(1)
                .uid("test-input");
    }

    private List<Object> records() {
        return RECORDS.computeIfAbsent(id, key -> Collections.synchronizedList(new ArrayList<>()));
    }

    private record Position(int next) implements SourceSplit {
        @Override
        public String splitId() {
            return "position";
        }
    }

    /** The reader keeps its position as its one split, so there is nothing to enumerate. */
    private record Feed<T>(TestInput<T> input) implements Source<T, Position, Position> {
        @Override
        public Boundedness getBoundedness() {
            return Boundedness.CONTINUOUS_UNBOUNDED;
        }

        @Override
        public SourceReader<T, Position> createReader(SourceReaderContext context) {
            return new Replayer<>(input.records());
        }

        @Override
        public SplitEnumerator<Position, Position> createEnumerator(SplitEnumeratorContext<Position> context) {
            return new NoSplits();
        }

        @Override
        public SplitEnumerator<Position, Position> restoreEnumerator(
                SplitEnumeratorContext<Position> context, Position unused) {
            return new NoSplits();
        }

        @Override
        public SimpleVersionedSerializer<Position> getSplitSerializer() {
            return new PositionSerializer();
        }

        @Override
        public SimpleVersionedSerializer<Position> getEnumeratorCheckpointSerializer() {
            return new PositionSerializer();
        }
    }

    private static final class Replayer<T> implements SourceReader<T, Position> {
        private final List<Object> records;
        private int next;

        Replayer(List<Object> records) {
            this.records = records;
        }

        @Override
        @SuppressWarnings("unchecked")
        public InputStatus pollNext(ReaderOutput<T> out) {
            if (next == records.size()) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            if (records.get(next) == END) {
                return InputStatus.END_OF_INPUT;
            }
            out.collect((T) records.get(next++));
            return InputStatus.MORE_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return CompletableFuture.runAsync(
                    () -> {}, CompletableFuture.delayedExecutor(5, MILLISECONDS, Runnable::run));
        }

        @Override
        public List<Position> snapshotState(long checkpoint) {
            return List.of(new Position(next));
        }

        @Override
        public void addSplits(List<Position> restored) {
            next = restored.get(0).next();
        }

        @Override
        public void start() {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }

    private static final class NoSplits implements SplitEnumerator<Position, Position> {
        @Override
        public Position snapshotState(long checkpoint) {
            return new Position(0);
        }

        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Position> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public void close() {}
    }

    private static final class PositionSerializer implements SimpleVersionedSerializer<Position> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Position position) {
            return Ints.toByteArray(position.next());
        }

        @Override
        public Position deserialize(int version, byte[] bytes) {
            return new Position(Ints.fromByteArray(bytes));
        }
    }
}
