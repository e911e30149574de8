package dev.sluice.kudu.internal;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kudu.client.ReplicaSelection;

/** Asks Kudu for the rows with given values in some columns, one scan for each key. Thread-safe. */
public final class KeyReads implements AutoCloseable {
    /** How long look-ups may go on reading a table whose name has passed to another. */
    private static final Duration MAX_HANDLE_AGE = Duration.ofSeconds(2);

    private final KuduCluster cluster;
    private final List<KuduFilter> filters;
    private final ReplicaSelection replicas;
    private final Tables tables;
    private final AtomicBoolean mustReopen = new AtomicBoolean();

    public KeyReads(KuduCluster cluster, List<KuduFilter> filters, ReplicaSelection replicas) {
        this.cluster = cluster;
        this.filters = filters;
        this.replicas = replicas;
        tables = Tables.forReading(cluster);
    }

    /** Returns the rows whose cells equal the key's, in this schema. It retries as {@link Backoff#forRead} allows. */
    public List<PackedRow> read(PackedRow key, TableSchema schema) throws IOException, InterruptedException {
        Stream<KuduFilter> equalities =
                key.schema().names().stream().map(name -> KuduFilter.equalTo(name, requireNonNull(key.get(name))));
        RowQuery query =
                new RowQuery(schema, Stream.concat(filters.stream(), equalities).toList());
        return tables.retrying(Backoff.forRead("look up a row of table '" + schema.table() + "'", cluster), client -> {
            TableHandle table = handleFor(key, schema.table(), client);
            table.checkStillHas(schema);
            List<PackedRow> rows = new ArrayList<>();
            Scans.read(Scans.of(table).replicaSelection(replicas), table, query, (row, deleted) -> rows.add(row));
            return rows;
        });
    }

    /** Makes the next read open the table again. */
    public void reopen() {
        mustReopen.set(true);
    }

    /**
     * Returns a handle that can find the key. A scan silently skips ranges that its client does not know, so a key
     * outside the known ranges needs a new handle.
     */
    private TableHandle handleFor(PackedRow key, String name, Tables.Lease client)
            throws IOException, InterruptedException {
        TableHandle table = client.table(name, mustReopen.getAndSet(false) ? Duration.ZERO : MAX_HANDLE_AGE);
        if (table.hasRangesFor(key)) {
            return table;
        }
        // The ranges are listed now, since a later list could hold a range whose hashing this handle does not know.
        TableHandle reopened = client.reopen(name);
        reopened.listRanges();
        return reopened;
    }

    @Override
    public void close() {
        tables.close();
    }
}
