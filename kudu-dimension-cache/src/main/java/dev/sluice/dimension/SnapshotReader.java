package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.sluice.core.internal.SingleReaderSource.Bookmark;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Sends each refresh to the subtasks of a {@link BroadcastJoinOperator}.
 *
 * <p>A source emits barriers only between polls. So unless the subtasks have restored a snapshot to serve, a poll waits
 * for the first load and emits all of it. The reader knows what they have restored from its bookmark, which holds the
 * time of the last snapshot that it sent in full.
 */
final class SnapshotReader implements SourceReader<byte[], Bookmark> {
    /** How much sooner the reader notices that a snapshot is too old than the subtasks do. */
    static final long HEAD_START_MILLIS = 2000;

    private static final long POLL_MILLIS = 200;
    private static final Duration RESTART_MARGIN = Duration.ofMinutes(1);

    private final Definition definition;
    private final Refresher refresher;

    /**
     * Wakes the reader regularly. The JDK's shared timer is avoided, because its thread would forever keep the classes
     * of the first job that used it.
     */
    private final ScheduledExecutorService poller =
            Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("sluice-broadcast-poll")
                    .setDaemon(true)
                    .build());

    private volatile CompletableFuture<Void> wakeUp = new CompletableFuture<>();
    private Iterator<byte[]> unsent = Collections.emptyIterator();
    private @Nullable Snapshot sending;
    private long sentTakenAtMillis;
    private boolean polled;

    SnapshotReader(Definition definition, MetricGroup metrics) {
        this.definition = definition;
        refresher = new Refresher(definition, hash -> true, () -> wakeUp.complete(null));
        var unused = poller.scheduleWithFixedDelay(() -> wakeUp.complete(null), POLL_MILLIS, POLL_MILLIS, MILLISECONDS);
        refresher.reportTo(Lookup.groupFor(definition, metrics));
    }

    @Override
    public InputStatus pollNext(ReaderOutput<byte[]> out) throws IOException, InterruptedException {
        if (!polled) {
            polled = true;
            out.markIdle();
        }
        // This is checked at every poll, since the restored snapshot may expire while the subtasks are still starting.
        if (sending == null && !subtasksCanServe()) {
            begin(refresher.awaitFirst());
            while (unsent.hasNext()) {
                sendOne(out);
            }
        }
        if (!unsent.hasNext()) {
            refresher.checkAge();
            Snapshot newest = refresher.current();
            if (newest == null || newest == sending) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            begin(newest);
        }
        sendOne(out);
        return InputStatus.MORE_AVAILABLE;
    }

    /**
     * Returns whether the subtasks have a snapshot that is young enough to serve. It errs towards false, since they
     * check the same age at another moment, and a wrong false only delays checkpoints.
     */
    private boolean subtasksCanServe() {
        long margin = Math.min(
                RESTART_MARGIN.toMillis(), definition.refresh().maxAge().toMillis() / 2);
        return sentTakenAtMillis > 0 && !definition.isTooOld(sentTakenAtMillis - margin);
    }

    private void begin(Snapshot next) throws IOException {
        unsent = SnapshotUpdates.between(sending, next);
        sending = next;
    }

    private void sendOne(ReaderOutput<byte[]> out) {
        out.collect(unsent.next());
        if (!unsent.hasNext()) {
            sentTakenAtMillis = requireNonNull(sending).takenAtMillis();
        }
    }

    /**
     * Returns a future that a new snapshot, a fatal failure or the poller completes. The poller gets the age checked
     * while a load hangs, and makes up for a wake-up that came just before this call.
     */
    @Override
    public CompletableFuture<Void> isAvailable() {
        if (wakeUp.isDone()) {
            wakeUp = new CompletableFuture<>();
        }
        return wakeUp;
    }

    @Override
    public List<Bookmark> snapshotState(long checkpoint) {
        checkState(
                polled || subtasksCanServe(),
                "A checkpoint began in the instant before dimension '%s' started to load, and would block it; a restart resolves this",
                definition.table());
        return List.of(new Bookmark(definition.selection().stateKey(), sentTakenAtMillis));
    }

    @Override
    public void addSplits(List<Bookmark> restored) {
        restored.stream()
                .filter(bookmark ->
                        bookmark.name().equals(definition.selection().stateKey()))
                .forEach(bookmark -> sentTakenAtMillis = bookmark.value());
    }

    @Override
    public void start() {}

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        poller.shutdownNow();
        refresher.close();
    }
}
