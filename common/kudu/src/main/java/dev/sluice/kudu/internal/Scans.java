package dev.sluice.kudu.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.stumbleupon.async.Deferred;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.RowResultIterator;

/** Reads Kudu's rows as packed rows. */
public final class Scans {
    /**
     * Takes the rows of a scan. {@code deleted} is true only in a diff scan, and then only the row's key is meaningful.
     */
    public interface RowHandler {
        void accept(PackedRow row, boolean deleted);
    }

    private Scans() {}

    public static AsyncKuduScanner.AsyncKuduScannerBuilder of(TableHandle table) {
        return table.client().newScannerBuilder(table.table());
    }

    public static String idOf(LocatedTablet tablet) {
        return new String(tablet.getTabletId(), UTF_8);
    }

    /**
     * Returns a timestamp that the table's servers have reached, or nothing if it has no tablets.
     *
     * @param readable columns that the caller may read. A scan of no columns needs the right to read them all.
     */
    public static OptionalLong currentTimestamp(TableHandle table, TableSchema readable)
            throws IOException, InterruptedException {
        // The client has no call for this, but each scan response carries the server's clock.
        AsyncKuduScanner scanner = of(table)
                .setProjectedColumnNames(readable.names().subList(0, 1))
                .batchSizeBytes(0)
                .build();
        KuduConnection.await(scanner.nextRows());
        KuduConnection.await(scanner.close());
        return table.client().hasLastPropagatedTimestamp()
                ? OptionalLong.of(table.client().getLastPropagatedTimestamp())
                : OptionalLong.empty();
    }

    /**
     * Runs a scan to its end. It asks for the next batch before it handles one, so that the server and this thread work
     * at once.
     */
    public static void read(
            AsyncKuduScanner.AsyncKuduScannerBuilder scan, TableHandle table, RowQuery query, RowHandler handler)
            throws IOException, InterruptedException {
        AsyncKuduScanner scanner = query.applyTo(scan, table).build();
        scanner.setReuseRowResult(true);
        scanner.setRowDataFormat(AsyncKuduScanner.RowDataFormat.COLUMNAR);
        Predicate<RowResult> passes = query.recheck(scanner.getProjectionSchema());
        RowBuilder row = new RowBuilder(query.columns());
        Deferred<RowResultIterator> next = scanner.hasMoreRows() ? scanner.nextRows() : null;
        while (next != null) {
            RowResultIterator batch = KuduConnection.await(next);
            next = scanner.hasMoreRows() ? scanner.nextRows() : null;
            for (RowResult result : requireNonNullElse(batch, RowResultIterator.empty())) {
                if (result.hasIsDeleted() && result.isDeleted()) {
                    handler.accept(toKey(result, row), true);
                } else if (passes.test(result)) {
                    handler.accept(toRow(result, row), false);
                }
            }
        }
    }

    /** Converts the result of a scan that uses the columnar format and starts with the builder's columns. */
    public static PackedRow toRow(RowResult result, RowBuilder row) {
        for (int i = 0; i < row.schema().size(); i++) {
            decode(result, i, row);
        }
        return row.build();
    }

    private static PackedRow toKey(RowResult result, RowBuilder row) {
        for (int column : row.schema().keyIndexes()) {
            decode(result, column, row);
        }
        return row.build();
    }

    private static void decode(RowResult result, int column, RowBuilder row) {
        if (result.isNull(column)) {
            row.setNull(column);
            return;
        }
        switch (row.schema().column(column).type()) {
            case BOOL -> row.setBoolean(column, result.getBoolean(column));
            case INT8 -> row.setLong(column, result.getByte(column));
            case INT16 -> row.setLong(column, result.getShort(column));
            case INT32, DATE -> row.setLong(column, result.getInt(column));
            case INT64, TIMESTAMP -> row.setLong(column, result.getLong(column));
            case FLOAT -> row.setFloat(column, result.getFloat(column));
            case DOUBLE -> row.setDouble(column, result.getDouble(column));
            case DECIMAL -> row.set(column, result.getDecimal(column));
            // Only the columnar format returns text as raw UTF-8 bytes.
            case STRING, VARCHAR, BINARY -> {
                byte[] bytes = result.getBinaryCopy(column);
                row.setBytes(column, bytes, 0, bytes.length);
            }
        }
    }
}
