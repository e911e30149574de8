package dev.sluice.soak;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.TableHandle;
import dev.sluice.kudu.internal.Tables;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kudu.client.AsyncKuduScanner;

/**
 * Reads the storm's table over and over, and reports each row that has gone back in its history.
 *
 * <p>A restore replays changes, but under a higher attempt number. So a row's attempt, and within it the number of its last change,
 * may never fall.
 */
final class StormWatch implements AutoCloseable {
    private static final long PAUSE_MILLIS = 300;

    /** A leader that wakes from a pause serves old rows until it learns that it was deposed, so a finding is read again. */
    private static final int CONFIRMATIONS = 3;

    private static final long CONFIRMATION_PAUSE_MILLIS = 1500;

    /** The least point in its history that a key has reached. */
    private record Stamp(int attempt, long change, boolean present) {
        static final Comparator<Stamp> ORDER =
                Comparator.comparingInt(Stamp::attempt).thenComparingLong(Stamp::change);
    }

    private final StormSource.Control source;
    private final TableSchema columns;
    private final KuduCluster cluster;
    private final Tables tables;
    private final Map<Integer, Stamp> reached = new HashMap<>();
    private final List<String> findings = new CopyOnWriteArrayList<>();
    private final AtomicLong reads = new AtomicLong();
    private final FutureTask<Boolean> watching = new FutureTask<>(this::watch);
    private volatile boolean stopping;
    private long timestamp;

    StormWatch(KuduCluster cluster, StormSource.Control source) {
        this.cluster = cluster;
        this.source = source;
        columns = source.feed.table().project(List.of("id", "attempt", "change"));
        tables = Tables.forReading(cluster);
        new Thread(watching, "storm-watch").start();
    }

    long reads() {
        return reads.get();
    }

    /** Stops reading, and returns the rows that went back. It throws what the reader threw, if it failed. */
    List<String> finish() throws ExecutionException, InterruptedException {
        stopping = true;
        watching.get();
        return findings;
    }

    private boolean watch() throws IOException, InterruptedException {
        while (!stopping) {
            Map<Integer, Stamp> rows = read(true);
            for (int i = 0; i < CONFIRMATIONS && !wentBack(rows).isEmpty(); i++) {
                Thread.sleep(CONFIRMATION_PAUSE_MILLIS);
                try (Tables.Lease client = tables.lease()) {
                    client.retire();
                }
                rows = read(false);
            }
            findings.addAll(wentBack(rows));
            advanceTo(rows);
            reads.incrementAndGet();
            Thread.sleep(PAUSE_MILLIS);
        }
        return true;
    }

    /** Reads the table as it is now, or else again at the same timestamp. */
    private Map<Integer, Stamp> read(boolean now) throws IOException, InterruptedException {
        return tables.retrying(new Backoff("watch the table at " + cluster, Duration.ofMinutes(5)), client -> {
            TableHandle table = client.table(columns.table(), Duration.ofMinutes(1));
            if (now) {
                timestamp = Math.max(
                        timestamp, Scans.currentTimestamp(table, columns).orElseThrow());
            }
            Map<Integer, Stamp> rows = new HashMap<>();
            Scans.read(
                    Scans.of(table)
                            .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                            .snapshotTimestampRaw(timestamp),
                    table,
                    RowQuery.unfiltered(columns),
                    (row, deleted) -> rows.put(
                            (int) row.getLong("id"),
                            new Stamp((int) row.getLong("attempt"), row.getLong("change"), true)));
            return rows;
        });
    }

    private List<String> wentBack(Map<Integer, Stamp> rows) {
        List<String> found = new ArrayList<>();
        reached.forEach((key, before) -> {
            Stamp now = rows.get(key);
            if (now != null && Stamp.ORDER.compare(now, before) < 0) {
                found.add("key %d went from %s back to %s".formatted(key, before, now));
            } else if (now == null && before.present() && !mayHaveBeenDeleted(key, before)) {
                found.add("key %d is gone after %s, and no later change deletes it".formatted(key, before));
            }
        });
        return found;
    }

    private boolean mayHaveBeenDeleted(int key, Stamp before) {
        return source.attempts.get() > before.attempt()
                || source.feed.nextDelete(key, before.change()) < source.feed.changesBefore(key, source.furthest);
    }

    private void advanceTo(Map<Integer, Stamp> rows) {
        reached.replaceAll((key, before) -> before.present() && !rows.containsKey(key)
                ? new Stamp(before.attempt(), source.feed.nextDelete(key, before.change()), false)
                : before);
        reached.putAll(rows);
    }

    @Override
    public void close() {
        watching.cancel(true);
        tables.close();
    }
}
