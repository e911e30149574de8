package dev.sluice.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.sluice.kudu.internal.Tables;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.RowResultIterator;
import org.jspecify.annotations.Nullable;

/** Fetches one tablet, on a thread of Flink's, while the task emits the batch before. */
final class TabletFetcher implements SplitReader<RowResult, TabletSplit> {
    private final Tables tables;
    private final ScanPlan plan;
    private @Nullable TabletScan scan;
    private @Nullable Thread fetching;
    private boolean cancelled;

    TabletFetcher(Tables tables, ScanPlan plan) {
        this.tables = tables;
        this.plan = plan;
    }

    @Override
    public RecordsWithSplitIds<RowResult> fetch() throws IOException {
        TabletScan tablet = requireNonNull(scan);
        try {
            if (setFetching(Thread.currentThread())) {
                RowResultIterator rows = tablet.nextRows();
                return new Batch(tablet.splitId(), rows, tablet.isFinished());
            }
        } catch (IOException | InterruptedException e) {
            if (setFetching(null)) {
                throw new IOException(e.getMessage(), e);
            }
        } finally {
            setFetching(null);
        }
        return new Batch(tablet.splitId(), RowResultIterator.empty(), false);
    }

    /** Records which thread is fetching, if any, and returns false if the fetcher has been cancelled. */
    private synchronized boolean setFetching(@Nullable Thread thread) {
        fetching = thread;
        return !cancelled;
    }

    /** Ends a fetch that waits for a server. Once its client has been closed, not even its timeout would end it. */
    synchronized void cancel() {
        cancelled = true;
        if (fetching != null) {
            fetching.interrupt();
        }
    }

    @Override
    public void handleSplitsChanges(SplitsChange<TabletSplit> change) {
        scan = new TabletScan(tables, plan, requireNonNull(Iterables.getOnlyElement(change.splits())));
    }

    /** Only closing needs a fetch to end early, and that calls {@link #cancel}. */
    @Override
    public void wakeUp() {}

    @Override
    public void close() {
        if (scan != null) {
            scan.close();
        }
    }

    private static final class Batch implements RecordsWithSplitIds<RowResult> {
        private final Iterator<String> split;
        private final RowResultIterator rows;
        private final Set<String> finished;

        Batch(String split, RowResultIterator rows, boolean last) {
            this.split = List.of(split).iterator();
            this.rows = rows;
            finished = last ? Set.of(split) : Set.of();
        }

        @Override
        public @Nullable String nextSplit() {
            return Iterators.getNext(split, null);
        }

        @Override
        public @Nullable RowResult nextRecordFromSplit() {
            return rows.hasNext() ? rows.next() : null;
        }

        @Override
        public Set<String> finishedSplits() {
            return finished;
        }
    }
}
