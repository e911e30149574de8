package dev.sluice.sink;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Sizes the chunks in which one writer sends a batch, within its share of the heap for the Kudu client's objects. Large
 * requests cost a server less for each row, so chunks are as large as is safe. But a request that times out is repeated
 * while the server still works on it, so chunks shrink when answers get slow. One thread uses it.
 */
final class ChunkBudget implements AutoCloseable {
    /** This limit also keeps the requests' network buffers within the 128 MiB of direct memory that Flink allows. */
    private static final long MAX_BYTES_PER_JVM = 96 << 20;

    private static final long BYTES_PER_JVM =
            Math.min(MAX_BYTES_PER_JVM, Runtime.getRuntime().maxMemory() / 20);
    private static final long MIN_BYTES_PER_WRITER = 8 << 20;
    private static final long FIRST_CHUNK_BYTES = 6 << 20;
    private static final long MIN_CHUNK_BYTES = 128 << 10;
    private static final int BYTES_PER_OPERATION = 1200;
    private static final int COPIES_OF_A_ROW = 4;
    private static final AtomicInteger OPEN_WRITERS = new AtomicInteger();

    private final Duration slowAnswerThreshold;
    private long chunkBytes = FIRST_CHUNK_BYTES;

    ChunkBudget(Duration requestTimeout) {
        slowAnswerThreshold = requestTimeout.dividedBy(5);
        OPEN_WRITERS.incrementAndGet();
    }

    static long costOf(KeyWrite write) {
        return BYTES_PER_OPERATION + COPIES_OF_A_ROW * write.bytes();
    }

    /** Returns the size of a batch's first chunk. It is small because Kudu is idle until that chunk arrives. */
    long forFirstChunk() {
        return Math.min(FIRST_CHUNK_BYTES, chunkBytes);
    }

    long forNextChunk() {
        return Math.min(chunkBytes, bytesPerWriter());
    }

    /** Adapts the size of later chunks to how long Kudu took to answer a chunk of this cost, or to time out. */
    void answered(long cost, Duration time) {
        if (time.compareTo(slowAnswerThreshold) > 0) {
            chunkBytes = Math.max(MIN_CHUNK_BYTES, Math.min(chunkBytes, cost / 4));
        } else if (time.compareTo(slowAnswerThreshold.dividedBy(2)) < 0) {
            chunkBytes = Math.min(bytesPerWriter(), Math.max(chunkBytes, 2 * cost));
        }
    }

    private static long bytesPerWriter() {
        return Math.max(MIN_BYTES_PER_WRITER, BYTES_PER_JVM / Math.max(1, OPEN_WRITERS.get()));
    }

    @Override
    public void close() {
        OPEN_WRITERS.decrementAndGet();
    }
}
