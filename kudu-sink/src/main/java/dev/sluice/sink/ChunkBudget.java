package dev.sluice.sink;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One writer's share of the heap that the Kudu client's objects may take. Large requests cost a server less for each row, so
 * the share is as large as is safe. But a request that times out is repeated while the server still works on it, so chunks shrink when answers get slow. One thread uses it.
 */
final class ChunkBudget implements AutoCloseable {
    /** It also keeps the requests' network buffers within the 128 MiB of direct memory that Flink allows. */
    private static final long MOST_FOR_ALL = 96 << 20;

    private static final long FOR_ALL =
            Math.min(MOST_FOR_ALL, Runtime.getRuntime().maxMemory() / 20);
    private static final long LEAST_FOR_ONE = 8 << 20;
    private static final long OPENING = 6 << 20;
    private static final long SMALLEST = 128 << 10;
    private static final int BYTES_PER_OPERATION = 1200;
    private static final int COPIES_OF_A_ROW = 4;
    private static final AtomicInteger WRITERS = new AtomicInteger();

    private final Duration slow;
    private long paced = OPENING;

    ChunkBudget(Duration requestTimeout) {
        slow = requestTimeout.dividedBy(5);
        WRITERS.incrementAndGet();
    }

    static long costOf(KeyWrite write) {
        return BYTES_PER_OPERATION + COPIES_OF_A_ROW * write.bytes();
    }

    /** Kudu is idle until a batch's first chunk arrives, so that one is small. */
    long forFirstChunk() {
        return Math.min(OPENING, paced);
    }

    long forNextChunk() {
        return Math.min(paced, share());
    }

    /** Takes note of how long a chunk of this cost took, or waited in vain. */
    void answered(long cost, Duration time) {
        if (time.compareTo(slow) > 0) {
            paced = Math.max(SMALLEST, Math.min(paced, cost / 4));
        } else if (time.compareTo(slow.dividedBy(2)) < 0) {
            paced = Math.min(share(), Math.max(paced, 2 * cost));
        }
    }

    private static long share() {
        return Math.max(LEAST_FOR_ONE, FOR_ALL / Math.max(1, WRITERS.get()));
    }

    @Override
    public void close() {
        WRITERS.decrementAndGet();
    }
}
