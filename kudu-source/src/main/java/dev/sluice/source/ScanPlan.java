package dev.sluice.source;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.TableHandle;
import dev.sluice.kudu.internal.Tables;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduScanToken;
import org.apache.kudu.client.ReplicaSelection;

/**
 * One scan of a table.
 *
 * @param limit the most rows of each tablet
 * @param resumable whether rows come in key order, without which a checkpoint could not say how far a tablet was read
 */
record ScanPlan(
        KuduCluster kudu,
        TableSchema columns,
        List<KuduFilter> filters,
        ReplicaSelection replicas,
        long limit,
        boolean resumable)
        implements Serializable {
    /** Returns a split for each tablet that may hold rows, all at the present Kudu timestamp. */
    List<TabletSplit> splits() throws IOException, InterruptedException {
        try (Tables tables = Tables.forReading(kudu)) {
            return tables.retrying(backoff(), this::splits);
        }
    }

    private List<TabletSplit> splits(Tables.Lease client) throws IOException, InterruptedException {
        OptionalLong timestamp = Scans.currentTimestamp(client.reopen(columns.table()), columns);
        // The table is opened again, so that the client knows each range that was added before that timestamp.
        TableHandle table = client.reopen(columns.table());
        table.checkStillHas(columns);
        // Metadata is left out of the tokens, because checkpoints hold them and would then
        // hold stale addresses and a credential.
        KuduScanToken.KuduScanTokenBuilder scan = query().applyTo(
                        client.connection().client().newScanTokenBuilder(table.table()), table)
                .includeTableMetadata(false)
                .includeTabletMetadata(false)
                .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                .setFaultTolerant(resumable)
                .replicaSelection(replicas)
                .limit(limit);
        timestamp.ifPresent(scan::snapshotTimestampRaw);
        List<TabletSplit> splits = new ArrayList<>();
        for (KuduScanToken token : scan.build()) {
            splits.add(new TabletSplit(
                    String.valueOf(splits.size()), Scans.idOf(token.getTablet()), token.serialize(), 0));
        }
        return splits;
    }

    RowQuery query() {
        return new RowQuery(columns, filters);
    }

    Backoff backoff() {
        return Backoff.forRead("scan table '" + columns.table() + "'", kudu);
    }
}
