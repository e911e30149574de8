package dev.sluice.sink;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.LoggerFactory;

/**
 * Holds writes back after this process has been frozen, as by a long garbage collection. Thread-safe.
 *
 * <p>Flink replaces the tasks of a TaskManager that stays silent, and the old tasks learn of that only a moment after
 * they wake. A batch that they sent in that moment would land on top of their successors' newer writes.
 */
final class FreezeGuard implements AutoCloseable {
    /**
     * The shortest pause that counts as a freeze, well below the 50 s after which Flink gives up a TaskManager by
     * default.
     */
    private static final long SHORTEST_FREEZE_NANOS = SECONDS.toNanos(10);

    /** The time that a TaskManager is given to notice its overdue heartbeats and to end its tasks. */
    private static final long HOLD_NANOS = SECONDS.toNanos(10);

    /** Only a thread that does nothing else can tell a frozen process from a writer that is idle or waits for Kudu. */
    private final ScheduledExecutorService ticker =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("sluice-kudu-freeze-guard")
                    .setDaemon(true)
                    .build());

    private long lastTickNanos = System.nanoTime();
    private long holdUntilNanos = lastTickNanos;

    FreezeGuard() {
        var unused = ticker.scheduleWithFixedDelay(this::tick, 1, 1, SECONDS);
    }

    /**
     * Returns at once unless the process has just woken from a freeze. If Flink ends the task meanwhile, the wait is
     * interrupted.
     */
    void awaitPermissionToSend() throws InterruptedException {
        for (long leftNanos = tick(); leftNanos > 0; leftNanos = tick()) {
            NANOSECONDS.sleep(leftNanos);
        }
    }

    /** Notes that the process runs, and returns how many more nanoseconds writes are held back. */
    private synchronized long tick() {
        long now = System.nanoTime();
        if (now - lastTickNanos > SHORTEST_FREEZE_NANOS) {
            holdUntilNanos = now + HOLD_NANOS;
            LoggerFactory.getLogger(FreezeGuard.class)
                    .warn(
                            "This process was frozen for {} s, so writes to Kudu wait {} s in case Flink has replaced the task",
                            NANOSECONDS.toSeconds(now - lastTickNanos),
                            NANOSECONDS.toSeconds(HOLD_NANOS));
        }
        lastTickNanos = now;
        return holdUntilNanos - now;
    }

    @Override
    public void close() {
        ticker.shutdownNow();
    }
}
