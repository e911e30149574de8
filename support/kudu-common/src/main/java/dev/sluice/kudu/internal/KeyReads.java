package dev.sluice.kudu.internal;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.ReplicaSelection;
import org.jspecify.annotations.Nullable;

/** Asks Kudu for the rows with given values in some columns, one scan for each key. Thread-safe. */
public final class KeyReads implements AutoCloseable {
    private final KuduCluster cluster;
    private final List<KuduFilter> filters;
    private final ReplicaSelection replicas;
    private final KuduConnection kudu;
    private volatile @Nullable KuduTable table;

    public KeyReads(KuduCluster cluster, List<KuduFilter> filters, ReplicaSelection replicas) {
        this.cluster = cluster;
        this.filters = filters;
        this.replicas = replicas;
        kudu = new KuduConnection(cluster);
    }

    /** Returns the rows whose cells equal the key's, in this schema. It retries for as long as the cluster's timeout. */
    public List<PackedRow> read(PackedRow key, TableSchema schema) throws IOException, InterruptedException {
        Backoff backoff = new Backoff("look up a row of table '" + schema.table() + "'", cluster.timeout());
        while (true) {
            try {
                return readOnce(key, schema);
            } catch (KuduException e) {
                reopen();
                backoff.pauseAfter(e.getStatus().toString());
            }
        }
    }

    /** Makes the next read open the table again. */
    public void reopen() {
        table = null;
    }

    private List<PackedRow> readOnce(PackedRow key, TableSchema schema) throws IOException, InterruptedException {
        KuduTable known = table;
        KuduTable opened = known != null ? known : kudu.open(schema.table());
        table = opened;
        KuduTypes.checkUnchanged(opened, schema);
        var scan = kudu.asyncClient().newScannerBuilder(opened).replicaSelection(replicas);
        List<KuduFilter> equalities = key.schema().names().stream()
                .map(name -> KuduFilter.equalTo(name, requireNonNull(key.get(name))))
                .toList();
        Iterables.concat(filters, equalities).forEach(filter -> scan.addPredicate(filter.toPredicate(opened)));
        List<PackedRow> rows = new ArrayList<>();
        Scans.read(scan, schema, (row, deleted) -> rows.add(row));
        // Kudu takes NaN to equal everything.
        equalities.forEach(equality -> rows.removeIf(equality.toTest(schema).negate()));
        return rows;
    }

    @Override
    public void close() {
        kudu.close();
    }
}
