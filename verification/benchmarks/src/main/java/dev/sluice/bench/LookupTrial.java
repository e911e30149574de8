package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.RowResult;

/** Measures one cache's load, size and look-ups on one thread. */
final class LookupTrial {
    /** A small table is loaded this many rows' worth of times, first to warm up and then to measure. */
    private static final int ROWS_PER_PHASE = 200_000;

    private LookupTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            CacheData data = CacheData.of(trial);
            Callable<Lookups.Loaded> loader = () -> trial.contender().equals("bare-scan")
                    ? scan(trial.text("masters"), trial.text("table"), data, false)
                    : Lookups.load(trial.contender(), trial.text("masters"), trial.text("table"), data);
            Prober prober = new Prober(data);
            int repeats = ROWS_PER_PHASE / data.rows();
            for (int i = 0; i < repeats; i++) {
                loader.call().close();
            }
            // Kudu's client keeps one pool of network buffers for the whole JVM, which belongs to no cache.
            scan(trial.text("masters"), trial.text("table"), data, false).close();
            List<Lookups.Loaded> copies = new ArrayList<>();
            long before = retainedBytes();
            long start = System.nanoTime();
            while (copies.size() < Math.max(1, repeats)) {
                copies.add(loader.call());
            }
            double rows = (double) data.rows() * copies.size();
            Trial.report("loaded rows/s", rows / Trial.secondsSince(start));
            if (!trial.contender().equals("bare-scan")) {
                // Beside a small table, what the client's threads release meanwhile would outweigh the rows.
                if (repeats == 0) {
                    Trial.report("bytes/row", (retainedBytes() - before) / rows);
                }
                prober.ratePerSecond(copies.get(0), 1);
                Trial.report("lookups/s", prober.ratePerSecond(copies.get(0), 2));
            }
            for (Lookups.Loaded copy : copies) {
                copy.close();
            }
        });
    }

    /** Connects, and reads every cell at one snapshot, keeping nothing. */
    static Lookups.Loaded scan(String masters, String table, CacheData data, boolean inKeyOrder) throws KuduException {
        try (KuduClient client = new KuduClient.KuduClientBuilder(masters).build()) {
            KuduScanner scanner = client.newScannerBuilder(client.openTable(table))
                    .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                    .setFaultTolerant(inKeyOrder)
                    .build();
            scanner.setRowDataFormat(AsyncKuduScanner.RowDataFormat.COLUMNAR);
            scanner.setReuseRowResult(true);
            long cells = 0;
            for (RowResult row : scanner) {
                for (int i = 0; i < row.getSchema().getColumnCount(); i++) {
                    cells += row.getObject(i) == null ? 0 : 1;
                }
            }
            checkState(cells == 8L * data.rows(), "The scan read %s cells", cells);
            return key -> 0;
        }
    }

    private static long retainedBytes() {
        System.gc();
        System.gc();
        // The present usage would count each thread's new allocation buffer, which can be tens of megabytes.
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                        .filter(pool -> pool.getType() == MemoryType.HEAP)
                        .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                        .sum()
                + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
    }
}
