package dev.sluice.kudu.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Stopwatch;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kudu.client.AsyncKuduClient;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;
import org.jspecify.annotations.Nullable;

/**
 * A table as one client saw it at one moment: its identity, columns and ranges, and how long ago that was. Kudu's own
 * {@link KuduTable} never learns of a rename, an altered column or a new range, so its users ask {@link Tables} for a
 * newer handle. Thread-safe.
 */
public final class TableHandle {
    private final Stopwatch age = Stopwatch.createStarted();
    private final KuduConnection connection;
    private final KuduTable table;
    private final TableSchema schema;
    private final PackedRow defaults;
    private @Nullable Ranges ranges;

    TableHandle(KuduConnection connection, KuduTable table) {
        this.connection = connection;
        this.table = table;
        schema = KuduTypes.schemaOf(table);
        defaults = KuduTypes.defaultsOf(table, schema);
    }

    /** Returns the Kudu client's table object. Its requests address the table by id, even after a rename. */
    public KuduTable table() {
        return table;
    }

    public AsyncKuduClient client() {
        return connection.asyncClient();
    }

    /**
     * Returns Kudu's id for the table, which distinguishes it from other tables that have had or will have its name.
     */
    public String id() {
        return table.getTableId();
    }

    public TableSchema schema() {
        return schema;
    }

    /** Returns what each cell of a new row is when nothing sets it: the default, else null, else missing. */
    public PackedRow defaults() {
        return defaults;
    }

    /** Returns whether the handle is younger than {@code maxAge}, and its client is still open. */
    public boolean isUsableWithin(Duration maxAge) {
        return !connection.isClosed() && age.elapsed().compareTo(maxAge) < 0;
    }

    /** Refuses a table in which these columns no longer have the types that a job was built for. */
    public void checkStillHas(TableSchema expected) {
        TableSchema now = schema.project(expected.names());
        checkArgument(
                now.equals(expected),
                "The columns %s have changed to %s; submit the job again",
                expected,
                now.columns());
    }

    /** Returns the columns by which the table is divided into ranges. */
    public List<String> rangeColumns() {
        return table.getPartitionSchema().getRangeSchema().getColumnIds().stream()
                .map(id -> schema.column(table.getSchema().getColumnIndex(id)).name())
                .toList();
    }

    /**
     * Returns whether every row with these cells falls in a range that the table had, so that no range added since can
     * hold one.
     */
    boolean hasRangesFor(PackedRow cells) throws IOException, InterruptedException {
        return listRanges().coverEveryRowWith(cells);
    }

    /** Returns the ranges as they were at the first call. */
    synchronized Ranges listRanges() throws IOException, InterruptedException {
        if (ranges == null) {
            ranges = new Ranges(schema, rangeColumns(), tablets());
        }
        return ranges;
    }

    /**
     * Returns the tablets as the client believes them to be. It learns that one is gone only when it sends a request
     * there.
     */
    @SuppressWarnings("deprecation") // Scan tokens, the successor, cost far more to build.
    List<LocatedTablet> tablets() throws IOException, InterruptedException {
        return KuduConnection.await(table.asyncGetTabletsLocations(client().getDefaultAdminOperationTimeoutMs()));
    }
}
