package dev.sluice.bench;

import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.source.SourceFunction;

/** Emits 0, 1, 2 and so on for a fixed time, as fast as the job takes them, and leaves its figures in static fields. */
@SuppressWarnings({"deprecation", "NonFinalStaticField", "StaticAssignmentInConstructor"})
final class TimedSource implements SourceFunction<Long> {
    private static final long serialVersionUID = 1L;
    private static final int PER_LOCK = 64;

    static volatile long startNanos;
    static volatile long startCpuNanos;
    static volatile long emitted;

    private final int seconds;
    private volatile boolean cancelled;

    private TimedSource(int seconds) {
        this.seconds = seconds;
    }

    static DataStream<Long> in(StreamExecutionEnvironment env, int seconds) {
        return env.addSource(new TimedSource(seconds));
    }

    static void startClock() {
        startCpuNanos = Trial.cpuNanos();
        startNanos = System.nanoTime();
    }

    @Override
    public void run(SourceContext<Long> context) {
        startClock();
        long number = 0;
        while (!cancelled && Trial.secondsSince(startNanos) < seconds) {
            synchronized (context.getCheckpointLock()) {
                for (int i = 0; i < PER_LOCK; i++) {
                    context.collect(number++);
                }
            }
        }
        emitted = number;
    }

    @Override
    public void cancel() {
        cancelled = true;
    }
}
