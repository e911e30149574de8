package dev.sluice.cli.replay;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.TableHandle;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduException;

/** Asks Kudu whether a row has changed since some time, which also shows the work of writers other than the job. */
final class StoredRows implements AutoCloseable {
    enum Since {
        UNCHANGED,
        CHANGED,
        /** Kudu keeps no history of that time. */
        FORGOTTEN
    }

    private final KuduConnection kudu;
    private final Map<String, TableHandle> tables = new HashMap<>();

    StoredRows(KuduCluster cluster) {
        kudu = new KuduConnection(cluster);
    }

    /**
     * Compares the change's row with how it stood at a time.
     *
     * @param earlier the last changes before that time, which a batch may have carried to Kudu only after it
     */
    Since since(Instant time, Change change, Collection<Change> earlier) throws IOException, InterruptedException {
        Optional<PackedRow> now = read(change, scan -> scan);
        if (earlier.stream().anyMatch(last -> matchesResultOf(last, now))) {
            return Since.UNCHANGED;
        }
        try {
            Optional<PackedRow> then = read(
                    change,
                    scan -> scan.readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                            .snapshotTimestampMicros(ChronoUnit.MICROS.between(Instant.EPOCH, time)));
            return then.equals(now) ? Since.UNCHANGED : Since.CHANGED;
        } catch (KuduException e) {
            if (e.getStatus().isInvalidArgument()) {
                return Since.FORGOTTEN;
            }
            throw e;
        }
    }

    /** Returns whether the stored row is as this change would have left it. */
    private static boolean matchesResultOf(Change change, Optional<PackedRow> stored) {
        if (change.operation() == Operation.DELETE || stored.isEmpty()) {
            return change.operation() == Operation.DELETE && stored.isEmpty();
        }
        PackedRow row = change.row();
        return row.schema().names().stream()
                .filter(name -> !row.isMissing(row.schema().indexOf(name))
                        && stored.get().schema().find(name) >= 0)
                .allMatch(name -> ChangeOrder.cell(row, name).equals(ChangeOrder.cell(stored.get(), name)));
    }

    private Optional<PackedRow> read(Change change, UnaryOperator<AsyncKuduScanner.AsyncKuduScannerBuilder> when)
            throws IOException, InterruptedException {
        TableHandle table = tables.get(change.table());
        if (table == null) {
            table = kudu.handleOf(change.table());
            tables.put(change.table(), table);
        }
        List<KuduFilter> key = change.row().schema().keyNames().stream()
                .map(name ->
                        KuduFilter.equalTo(name, requireNonNull(change.row().get(name))))
                .toList();
        List<PackedRow> rows = new ArrayList<>();
        Scans.read(
                when.apply(Scans.of(table)), table, new RowQuery(table.schema(), key), (row, deleted) -> rows.add(row));
        return rows.stream().findFirst();
    }

    @Override
    public void close() {
        kudu.close();
    }
}
