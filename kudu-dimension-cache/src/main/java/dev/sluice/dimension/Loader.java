package dev.sluice.dimension;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.RowHashes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduErrors;
import dev.sluice.kudu.internal.ReadPoint;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.TableHandle;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.util.HybridTimeUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a dimension's next snapshot from Kudu: as changes to the last one where that is sound, and otherwise in full. */
final class Loader {
    private static final Logger LOG = LoggerFactory.getLogger(Loader.class);

    /** A snapshot, and what a later load needs to continue from it. */
    record Load(Snapshot snapshot, ReadPoint point, long lastFullMillis, boolean full) {}

    private final Definition definition;
    private final IntPredicate ownsKeyHash;
    private final MemoryAccount memory;

    Loader(Definition definition, IntPredicate ownsKeyHash, MemoryAccount memory) {
        this.definition = definition;
        this.ownsKeyHash = ownsKeyHash;
        this.memory = memory;
    }

    Load load(@Nullable Load last) throws IOException, InterruptedException {
        Snapshot old = last == null ? null : last.snapshot();
        Definition.Incremental incremental = definition.incremental();
        // Each pass has a new client, since an old one would keep using dropped tablets and a leader that hangs.
        try (KuduConnection kudu = new KuduConnection(definition.kudu())) {
            Pass pass = new Pass(kudu.handleOf(definition.table()), old);
            if (incremental == null || last == null || !pass.canContinue(last)) {
                return pass.loadAll();
            }
            try {
                return pass.loadChanges(incremental, last);
            } catch (KuduException e) {
                // A diff scan can fail where a full scan works: it needs the table's history and the privilege to
                // read every column, and one of its requests can take as long as a whole tablet.
                LOG.info(
                        "Kudu did not give the changes of '{}', so it is loaded in full: {}",
                        definition.table(),
                        KuduErrors.withoutTrace(e.getStatus().toString()));
            }
        }
        try (KuduConnection kudu = new KuduConnection(definition.kudu())) {
            return new Pass(kudu.handleOf(definition.table()), old).loadAll();
        }
    }

    /** The scans of one load, all at one Kudu timestamp. */
    private final class Pass {
        private final TableHandle table;
        private final Layout layout;
        private final int[] joinColumns;
        private final long startMillis = System.currentTimeMillis();
        private final ReadPoint point;
        private final @Nullable Snapshot old;
        private long newBytes;

        Pass(TableHandle table, @Nullable Snapshot old) throws IOException, InterruptedException {
            this.table = table;
            this.old = old;
            layout = definition.layoutIn(table.schema());
            joinColumns = layout.joinColumns();
            point = ReadPoint.now(table, layout.schema());
        }

        boolean canContinue(Load last) {
            return point.continues(last.point())
                    && startMillis - last.lastFullMillis()
                            < definition.refresh().fullReloadInterval().toMillis();
        }

        Load loadAll() throws IOException, InterruptedException {
            return new Load(finish(readAll()), point, startMillis, true);
        }

        Load loadChanges(Definition.Incremental incremental, Load last) throws IOException, InterruptedException {
            Snapshot.Editor rows = last.snapshot().edit();
            return readChanges(incremental, last.point().timestamp().getAsLong(), rows)
                    ? new Load(finish(rows), point, last.lastFullMillis(), false)
                    : loadAll();
        }

        private Snapshot finish(Snapshot.Editor rows) throws IOException, InterruptedException {
            point.checkTabletsWereRead(table);
            return rows.finish(startMillis);
        }

        private Snapshot.Editor readAll() throws IOException, InterruptedException {
            Snapshot reusable = old != null && old.layout().equals(layout) ? old : null;
            Snapshot.Editor rows =
                    Snapshot.empty(reusable == null ? layout : reusable.layout(), old == null ? 0 : old.rows());
            newBytes = 0;
            Scans.read(scan(), table, selected(layout.schema()), (row, deleted) -> {
                if (isOwn(row)) {
                    byte[] held = reusable == null ? null : reusable.sameAs(row);
                    rows.apply(held == null ? row : RowBytes.wrap(layout.schema(), held), false);
                    account(rows, held == null ? row : null);
                }
            });
            return rows;
        }

        /**
         * Applies the changes since a Kudu timestamp to the rows. Returns false if only a full load can give the right
         * rows.
         */
        private boolean readChanges(Definition.Incremental incremental, long since, Snapshot.Editor rows)
                throws IOException, InterruptedException {
            // The filter runs here, since Kudu would hide a row that has stopped passing it.
            Predicate<PackedRow> passes = definition.selection().testFor(layout.schema());
            Scans.RowHandler apply = (row, deleted) -> {
                boolean stays = !deleted && passes.test(row) && isOwn(row);
                rows.apply(row, !stays);
                account(rows, stays ? row : null);
            };
            String column = incremental.updateTimeColumn();
            if (column != null) {
                Instant from = Instant.EPOCH
                        .plus(HybridTimeUtil.HTTimestampToPhysicalAndLogical(since)[0], ChronoUnit.MICROS)
                        .minusMillis(incremental.lag().toMillis());
                Scans.read(
                        scan(), table, new RowQuery(layout.schema(), List.of(KuduFilter.atLeast(column, from))), apply);
                return rows.rows() == countOwnRows();
            }
            Scans.read(
                    scan().diffScan(since, point.timestamp().getAsLong()),
                    table,
                    RowQuery.unfiltered(layout.schema()),
                    apply);
            return true;
        }

        /**
         * Counts the rows that this copy should hold. It reads the join columns, since a scan of no columns needs the
         * privilege to read them all.
         */
        private long countOwnRows() throws IOException, InterruptedException {
            int[] keyColumns = IntStream.range(0, joinColumns.length).toArray();
            LongAdder own = new LongAdder();
            Scans.read(
                    scan(),
                    table,
                    selected(layout.schema().project(layout.joinKeys())),
                    (key, deleted) -> own.add(ownsKeyHash.test(RowHashes.of(key, keyColumns)) ? 1 : 0));
            return own.sum();
        }

        private RowQuery selected(TableSchema columns) {
            return new RowQuery(columns, definition.selection().filters());
        }

        private boolean isOwn(PackedRow row) {
            return definition.placement() != Placement.PARTITIONED || ownsKeyHash.test(RowHashes.of(row, joinColumns));
        }

        /**
         * Updates the memory account. Until the new snapshot replaces the old one, the heap holds the old one plus each
         * new row.
         */
        private void account(Snapshot.Editor rows, @Nullable PackedRow added) {
            newBytes += added == null ? 0 : Snapshot.arrayBytes(RowBytes.of(added));
            memory.set(rows.bytes(), old == null ? 0 : Math.max(0, old.bytes() + newBytes - rows.bytes()));
        }

        private AsyncKuduScanner.AsyncKuduScannerBuilder scan() {
            AsyncKuduScanner.AsyncKuduScannerBuilder scan =
                    Scans.of(table).readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT);
            point.timestamp().ifPresent(scan::snapshotTimestampRaw);
            return scan;
        }
    }
}
