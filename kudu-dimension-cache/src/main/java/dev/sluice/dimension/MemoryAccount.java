package dev.sluice.dimension;

import java.util.concurrent.atomic.AtomicLong;

/** Stops one copy of a dimension with a clear error before it can exhaust the heap. Thread-safe. */
final class MemoryAccount implements AutoCloseable {
    /** Signals that the memory limit is exceeded. No retry can help. */
    static final class Exceeded extends IllegalStateException {
        private static final long serialVersionUID = 1L;

        Exceeded(String message) {
            super(message);
        }
    }

    private static final AtomicLong BYTES_OF_ALL_COPIES = new AtomicLong();
    private static final long DEFAULT_LIMIT_BYTES = Runtime.getRuntime().maxMemory() / 2;

    private final Definition definition;
    private long bytes;
    private boolean closed;

    MemoryAccount(Definition definition) {
        this.definition = definition;
    }

    /**
     * Records the size of the newest snapshot, finished or not, and throws if that exceeds the limit.
     *
     * @param olderBytes the additional bytes that an older snapshot holds until the new one replaces it
     */
    synchronized void set(long snapshotBytes, long olderBytes) {
        if (closed) {
            return;
        }
        long all = BYTES_OF_ALL_COPIES.addAndGet(snapshotBytes + olderBytes - bytes);
        bytes = snapshotBytes + olderBytes;
        boolean hasOwnLimit = definition.maxBytes() > 0;
        if (hasOwnLimit ? snapshotBytes > definition.maxBytes() : all > DEFAULT_LIMIT_BYTES) {
            throw new Exceeded(
                    ("Dimension '%s' does not fit in %s%s. Load fewer columns or rows with columns() or where(), use Placement.PARTITIONED"
                                    + " with more TaskManagers, give them more heap, or raise maxBytes")
                            .formatted(
                                    definition.table(),
                                    hasOwnLimit
                                            ? "its maxBytes of " + definition.maxBytes()
                                            : "the " + (DEFAULT_LIMIT_BYTES >> 20)
                                                    + " MiB that dimensions may share, which is half of the heap",
                                    hasOwnLimit || olderBytes == 0 ? "" : twoVersions(snapshotBytes, olderBytes)));
        }
    }

    private static String twoVersions(long snapshotBytes, long olderBytes) {
        return ". A refresh holds two versions of each changed row, and both count: %d MiB for the new snapshot so far, and %d MiB more for the one that it replaces"
                .formatted(snapshotBytes >> 20, olderBytes >> 20);
    }

    @Override
    public synchronized void close() {
        BYTES_OF_ALL_COPIES.addAndGet(-bytes);
        bytes = 0;
        closed = true;
    }
}
