package dev.sluice.sql;

import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;
import dev.sluice.kudu.internal.Scans;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduScanToken;
import org.apache.kudu.client.KuduTable;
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
        try (KuduConnection connection = new KuduConnection(kudu)) {
            KuduTable table = connection.open(columns.table());
            KuduTypes.checkUnchanged(table, columns);
            // Checkpoints hold the tokens, and the metadata would put stale addresses and a credential there.
            KuduScanToken.KuduScanTokenBuilder scan = connection
                    .client()
                    .newScanTokenBuilder(table)
                    .includeTableMetadata(false)
                    .includeTabletMetadata(false)
                    .setProjectedColumnNames(columns.names())
                    .readMode(AsyncKuduScanner.ReadMode.READ_AT_SNAPSHOT)
                    .setFaultTolerant(resumable)
                    .replicaSelection(replicas)
                    .limit(limit);
            Scans.currentTimestamp(connection, table).ifPresent(scan::snapshotTimestampRaw);
            filters.forEach(filter -> scan.addPredicate(filter.toPredicate(table)));
            List<TabletSplit> splits = new ArrayList<>();
            for (KuduScanToken token : scan.build()) {
                splits.add(new TabletSplit(String.valueOf(splits.size()), token.serialize(), 0));
            }
            return splits;
        }
    }
}
