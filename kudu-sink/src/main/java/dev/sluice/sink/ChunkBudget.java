package dev.sluice.sink;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * One writer's share of the heap that the Kudu client's objects may take. Large requests cost a server less for each row, so
 * the share is as large as is safe. Thread-safe.
 */
final class ChunkBudget implements AutoCloseable {
    /** It also keeps requests under Kudu's 50 MiB, and their network buffers within the 128 MiB of direct memory that Flink allows. */
    private static final long MOST_FOR_ALL = 96 << 20;

    private static final long FOR_ALL =
            Math.min(MOST_FOR_ALL, Runtime.getRuntime().maxMemory() / 20);
    private static final long LEAST_FOR_ONE = 8 << 20;
    private static final int BYTES_PER_OPERATION = 1200;
    private static final int COPIES_OF_A_ROW = 4;
    private static final AtomicInteger WRITERS = new AtomicInteger();

    ChunkBudget() {
        WRITERS.incrementAndGet();
    }

    static long costOf(KeyWrite write) {
        return BYTES_PER_OPERATION + COPIES_OF_A_ROW * write.bytes();
    }

    long forOneChunk() {
        return Math.max(LEAST_FOR_ONE, FOR_ALL / Math.max(1, WRITERS.get()));
    }

    @Override
    public void close() {
        WRITERS.decrementAndGet();
    }
}
