package dev.sluice.source;

import dev.sluice.kudu.internal.Tables;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.base.source.reader.fetcher.SplitFetcher;
import org.apache.flink.connector.base.source.reader.fetcher.SplitFetcherManager;
import org.apache.kudu.client.RowResult;

/** Gives each of a reader's tablets a thread of its own, since Kudu spends only one core on a tablet's scan. */
final class TabletFetchers extends SplitFetcherManager<RowResult, TabletSplit> {
    private final Tables tables;

    /** Takes ownership of {@code tables}, whose client the fetchers share, and closes it at the end. */
    TabletFetchers(Tables tables, ScanPlan plan, Configuration settings) {
        super(() -> new TabletFetcher(tables, plan), settings);
        this.tables = tables;
    }

    @Override
    public void addSplits(List<TabletSplit> splits) {
        for (TabletSplit split : splits) {
            SplitFetcher<RowResult, TabletSplit> fetcher = createSplitFetcher();
            fetcher.addSplits(List.of(split));
            startFetcher(fetcher);
        }
    }

    @Override
    public void removeSplits(List<TabletSplit> splits) {
        throw new UnsupportedOperationException("A tablet is always read to its end");
    }

    @Override
    public synchronized void close(long timeoutMillis) throws Exception {
        try (tables) {
            fetchers.values().forEach(fetcher -> ((TabletFetcher) fetcher.getSplitReader()).cancel());
            super.close(timeoutMillis);
        }
    }
}
