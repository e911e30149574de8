package dev.sluice.testkit;

import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Collects what a job in this JVM emits. A restore repeats records, as it would in any sink that is at least once. */
@PublicEvolving
public final class TestOutput<T> implements Sink<T> {
    private static final long serialVersionUID = 1L;
    private static final Map<UUID, Queue<Object>> RECORDS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();

    /** Collects a stream, at its own parallelism so that each subtask's order is kept. */
    public static <T> TestOutput<T> of(DataStream<T> stream) {
        return new TestOutput<T>().from(stream);
    }

    public TestOutput<T> from(DataStream<T> stream) {
        stream.sinkTo(this).setParallelism(stream.getParallelism());
        return this;
    }

    @SuppressWarnings("unchecked")
    public List<T> records() {
        return (List<T>) List.copyOf(queue());
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        Queue<Object> records = queue();
        return new SinkWriter<>() {
            @Override
            public void write(T record, SinkWriter.Context element) {
                records.add(record);
            }

            @Override
            public void flush(boolean endOfInput) {}

            @Override
            public void close() {}
        };
    }

    private Queue<Object> queue() {
        return RECORDS.computeIfAbsent(id, key -> new ConcurrentLinkedQueue<>());
    }
}
