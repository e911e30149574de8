package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one copy of a dimension fresh, on a thread of its own. Thread-safe. */
final class Refresher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Refresher.class);
    private static final long FIRST_RETRY_MILLIS = 250;
    private static final long LONGEST_RETRY_MILLIS = 30_000;
    private static final long CLOSE_TIMEOUT_SECONDS = 5;

    private final Definition definition;
    private final MemoryAccount memory;
    private final Loader loader;
    private final Runnable onNews;
    private final Thread thread;
    private final CountDownLatch firstOutcome = new CountDownLatch(1);
    private final AtomicLong failures = new AtomicLong();
    private final AtomicLong fullLoads = new AtomicLong();
    private volatile Loader.@Nullable Load last;
    private volatile @Nullable Throwable lastFailure;
    private volatile @Nullable Throwable fatal;
    private volatile long loadMillis;

    /** Whether a refresh has begun and none has succeeded since. */
    private volatile boolean refreshIsPending;
    /** Signals the close. An interrupt alone would not do, since a library on the loading thread can swallow it. */
    private final CountDownLatch closing = new CountDownLatch(1);

    /** Starts loading. {@code onNews} runs on the loading thread after each new snapshot, and after a fatal failure. */
    Refresher(Definition definition, IntPredicate ownsKeyHash, Runnable onNews) {
        this.definition = definition;
        this.onNews = onNews;
        memory = new MemoryAccount(definition);
        loader = new Loader(definition, ownsKeyHash, memory);
        thread = new Thread(this::run, "sluice-dimension-" + definition.table());
        thread.setDaemon(true);
        thread.start();
    }

    /** Returns the newest snapshot, or null before the first. Throws once the dimension has failed for good. */
    @Nullable
    Snapshot current() {
        Throwable failure = fatal;
        if (failure != null) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
        Loader.Load load = last;
        return load == null ? null : load.snapshot();
    }

    Snapshot awaitFirst() throws InterruptedException {
        Snapshot first =
                firstOutcome.await(definition.refresh().firstLoadTimeout().toMillis(), MILLISECONDS) ? current() : null;
        if (first == null) {
            throw definition.notLoaded(lastFailure);
        }
        return first;
    }

    /** Throws if the snapshot is too old, even while a load is still trying. */
    void checkAge() {
        Snapshot snapshot = current();
        if (snapshot != null && definition.isTooOld(snapshot.takenAtMillis())) {
            throw definition.tooOld(lastFailure);
        }
    }

    /**
     * Like {@link #checkAge}, but cheap enough for each look-up, since it reads the clock only while a refresh is
     * pending.
     */
    void checkAgeWhileRefreshing() {
        if (refreshIsPending) {
            checkAge();
        }
    }

    boolean hasFailed() {
        return fatal != null;
    }

    void reportTo(MetricGroup metrics) {
        metrics.gauge("loadMillis", () -> loadMillis);
        metrics.gauge("fullLoads", fullLoads::get);
        metrics.gauge("refreshFailures", failures::get);
    }

    private void run() {
        try {
            long intervalMillis = definition.refresh().interval().toMillis();
            long retryMillis = FIRST_RETRY_MILLIS;
            while (!isClosed()) {
                Stopwatch elapsed = Stopwatch.createStarted();
                boolean refreshed = refresh(elapsed);
                pause(
                        refreshed
                                ? Math.max(0, intervalMillis - elapsed.elapsed().toMillis())
                                : Math.min(retryMillis, intervalMillis));
                retryMillis = refreshed ? FIRST_RETRY_MILLIS : Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
            }
        } catch (Throwable failure) {
            // After close, the failure is only the interrupt, and nobody reads it.
            fatal = failure;
            announce();
        }
    }

    private boolean refresh(Stopwatch elapsed) throws InterruptedException {
        Loader.Load before = last;
        refreshIsPending = true;
        try {
            Loader.Load load = loader.load(before);
            // A load that has waited for a hung server shows the table as it was when the load began.
            checkState(
                    !definition.isTooOld(load.snapshot().takenAtMillis()), "the load took longer than the maximum age");
            if (before != null) {
                checkState(
                        load.snapshot().rows()
                                >= definition.refresh().minRowFraction()
                                        * before.snapshot().rows(),
                        "a refresh was held back because it shrank from %s to %s rows",
                        before.snapshot().rows(),
                        load.snapshot().rows());
            }
            memory.set(load.snapshot().bytes(), 0);
            loadMillis = elapsed.elapsed().toMillis();
            fullLoads.addAndGet(load.full() ? 1 : 0);
            last = load;
            refreshIsPending = false;
            lastFailure = null;
            announce();
            return true;
        } catch (IOException | RuntimeException e) {
            // A missing table or column is fatal on the first load.
            // Later it is retried, since someone may be recreating the table.
            if (isClosed()
                    || e instanceof MemoryAccount.Exceeded
                    || (before == null && e instanceof IllegalArgumentException)) {
                throw new IllegalStateException(e.getMessage(), e);
            }
            memory.set(before == null ? 0 : before.snapshot().bytes(), 0);
            lastFailure = e;
            failures.incrementAndGet();
            LOG.warn("Could not refresh dimension '{}', and will try again: {}", definition.table(), e.toString());
            checkAge();
            return false;
        }
    }

    private void pause(long millis) throws InterruptedException {
        closing.await(millis, MILLISECONDS);
    }

    private boolean isClosed() {
        return closing.getCount() == 0;
    }

    private void announce() {
        firstOutcome.countDown();
        onNews.run();
    }

    @Override
    public void close() {
        closing.countDown();
        thread.interrupt();
        Uninterruptibles.joinUninterruptibly(thread, CLOSE_TIMEOUT_SECONDS, SECONDS);
        memory.close();
    }
}
