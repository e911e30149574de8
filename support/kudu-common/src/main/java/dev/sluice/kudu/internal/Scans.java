package dev.sluice.kudu.internal;

import com.stumbleupon.async.Deferred;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.RowResultIterator;

/** Reads Kudu's rows as packed rows. */
public final class Scans {
    /** Takes the rows of a scan. {@code deleted} is true only in a diff scan, and then only the row's key is meaningful. */
    public interface RowHandler {
        void accept(PackedRow row, boolean deleted);
    }

    private Scans() {}

    /** Returns a timestamp that the table's servers have reached, or nothing if it has no tablets. */
    public static OptionalLong currentTimestamp(KuduConnection kudu, KuduTable table)
            throws IOException, InterruptedException {
        // The client has no call for this, but each scan response carries the server's clock.
        count(kudu.asyncClient().newScannerBuilder(table).limit(1));
        return kudu.client().hasLastPropagatedTimestamp()
                ? OptionalLong.of(kudu.client().getLastPropagatedTimestamp())
                : OptionalLong.empty();
    }

    /** Runs a scan of the schema's columns to its end. */
    public static void read(AsyncKuduScanner.AsyncKuduScannerBuilder scan, TableSchema schema, RowHandler handler)
            throws IOException, InterruptedException {
        RowBuilder row = new RowBuilder(schema);
        forEachBatch(scan.setProjectedColumnNames(schema.names()), batch -> {
            for (RowResult result : batch) {
                boolean deleted = result.hasIsDeleted() && result.isDeleted();
                handler.accept(deleted ? toKey(result, row) : toRow(result, row), deleted);
            }
        });
    }

    /** Converts the result of a scan that uses the columnar format and has the builder's columns. */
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

    /** Counts a scan's rows without fetching any. */
    public static long count(AsyncKuduScanner.AsyncKuduScannerBuilder scan) throws IOException, InterruptedException {
        LongAdder rows = new LongAdder();
        forEachBatch(scan.setProjectedColumnNames(List.of()), batch -> rows.add(batch.getNumRows()));
        return rows.sum();
    }

    /** Asks for the next batch before handling this one, so that the server and this thread work at once. */
    private static void forEachBatch(AsyncKuduScanner.AsyncKuduScannerBuilder scan, Consumer<RowResultIterator> handler)
            throws IOException, InterruptedException {
        AsyncKuduScanner scanner = scan.build();
        scanner.setReuseRowResult(true);
        scanner.setRowDataFormat(AsyncKuduScanner.RowDataFormat.COLUMNAR);
        Deferred<RowResultIterator> next = scanner.hasMoreRows() ? scanner.nextRows() : null;
        while (next != null) {
            RowResultIterator batch = KuduConnection.await(next);
            next = scanner.hasMoreRows() ? scanner.nextRows() : null;
            if (batch != null) {
                handler.accept(batch);
            }
        }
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
            // Only the columnar format hands over text as the bytes that it is.
            case STRING, VARCHAR, BINARY -> {
                byte[] bytes = result.getBinaryCopy(column);
                row.setBytes(column, bytes, 0, bytes.length);
            }
        }
    }
}
