package dev.sluice.testkit;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.sluice.core.internal.SingleReaderSource;
import dev.sluice.core.internal.SingleReaderSource.Bookmark;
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
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A stream that a test feeds while its job runs in this JVM. It has parallelism 1, and a restore rewinds it, as it
 * would a Kafka source.
 */
@PublicEvolving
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

    public int size() {
        return records().size();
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

    private static final class Feed<T> extends SingleReaderSource<T> {
        private static final long serialVersionUID = 1L;

        private final TestInput<T> input;

        Feed(TestInput<T> input) {
            this.input = input;
        }

        @Override
        public SourceReader<T, Bookmark> createReader(SourceReaderContext context) {
            return new Replayer<>(input.records());
        }
    }

    private static final class Replayer<T> implements SourceReader<T, Bookmark> {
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
        public List<Bookmark> snapshotState(long checkpoint) {
            return List.of(new Bookmark("next", next));
        }

        @Override
        public void addSplits(List<Bookmark> restored) {
            next = (int) restored.get(0).value();
        }

        @Override
        public void start() {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }
}
