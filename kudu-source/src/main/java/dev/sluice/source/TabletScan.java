package dev.sluice.source;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.KuduErrors;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.Tables;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.AsyncKuduScanner;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduScanToken;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.RemoteTablet;
import org.apache.kudu.client.RowResultIterator;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/** Reads one split, and after a failed request resumes it on a new client. One thread uses it. */
final class TabletScan implements AutoCloseable {
    private static final int KEEP_ALIVE_MILLIS = 15_000;
    private static final long LONGEST_TIMEOUT_MILLIS = Duration.ofHours(1).toMillis();

    private final Tables tables;
    private final ScanPlan plan;
    private final TabletSplit split;
    private Tables.@Nullable Lease client;
    private @Nullable KuduScanner scanner;
    private long timeoutMillis;

    /** How many rows have been handed to the job, including those before a restore. */
    private long deliveredRows;

    /** How many rows the current scanner has returned. Each new scanner starts at the tablet's first row. */
    private long scannedRows;

    /** The backoff of the current outage, which began at the first failure since the server last answered. */
    private @Nullable Backoff outage;

    private boolean timedOut;

    TabletScan(Tables tables, ScanPlan plan, TabletSplit split) {
        this.tables = tables;
        this.plan = plan;
        this.split = split;
        timeoutMillis = plan.kudu().timeout().toMillis();
        deliveredRows = split.emitted();
    }

    String splitId() {
        return split.splitId();
    }

    boolean isFinished() {
        return scanner != null && !scanner.hasMoreRows();
    }

    /** Returns the next rows. There are none if the request has failed and is to be made again. */
    RowResultIterator nextRows() throws IOException, InterruptedException {
        try {
            if (scanner == null) {
                scanner = open();
            }
            return scanner.hasMoreRows() ? fetch(scanner) : RowResultIterator.empty();
        } catch (KuduException e) {
            requireNonNull(client).retire();
            close();
            prepareRetry(e);
            return RowResultIterator.empty();
        }
    }

    private KuduScanner open() throws IOException {
        client = tables.lease();
        // Kudu answers an ordered scan only when it has found a row that passes the filters, which can take a
        // whole tablet. That looks like a hung server, so after a timeout a request for no rows probes it. If
        // it answers, the timeout is doubled.
        if (timedOut && timeoutMillis < LONGEST_TIMEOUT_MILLIS) {
            KuduScanner probe =
                    builder().setFaultTolerant(false).batchSizeBytes(0).build();
            probe.nextRows();
            probe.close();
            timeoutMillis *= 2;
            timedOut = false;
            outage = null;
        }
        KuduScanner opened = builder().scanRequestTimeout(timeoutMillis).build();
        List<String> stored = Lists.transform(opened.getProjectionSchema().getColumns(), ColumnSchema::getName);
        checkState(
                Collections.indexOfSubList(stored, plan.columns().names()) == 0,
                "The restored scan reads the columns %s, but this job wants %s; start it without its state",
                stored,
                plan.columns().names());
        opened.setRowDataFormat(AsyncKuduScanner.RowDataFormat.COLUMNAR);
        opened.setReuseRowResult(true);
        opened.startKeepAlivePeriodically(KEEP_ALIVE_MILLIS);
        scannedRows = 0;
        return opened;
    }

    private KuduScanner.KuduScannerBuilder builder() throws IOException {
        return KuduScanToken.deserializeIntoScannerBuilder(
                        split.token(), requireNonNull(client).connection().client())
                .scanRequestTimeout(plan.kudu().timeout().toMillis());
    }

    private RowResultIterator fetch(KuduScanner from) throws IOException {
        RowResultIterator rows = requireNonNullElse(from.nextRows(), RowResultIterator.empty());
        // A token holds only a key range.
        // The client reads whichever tablet covers it now, and silently skips it if none does.
        RemoteTablet tablet = from.currentTablet();
        if (tablet == null
                || !(split.tabletId().isEmpty() || split.tabletId().equals(Scans.idOf(new LocatedTablet(tablet))))) {
            throw new SuppressRestartsException(new IllegalStateException(
                    "A range of table '%s' was dropped before the scan had read it, so its snapshot is gone; start the job without its state"
                            .formatted(plan.columns().table())));
        }
        Iterators.advance(rows, Ints.saturatedCast(deliveredRows - scannedRows));
        scannedRows += rows.getNumRows();
        if (scannedRows > deliveredRows) {
            deliveredRows = scannedRows;
            outage = null;
        }
        return rows;
    }

    private void prepareRetry(KuduException failure) throws IOException, InterruptedException {
        Status status = failure.getStatus();
        // An unordered scan cannot resume, since nothing says which rows were delivered.
        // Flink reruns a batch task from its start.
        if (status.isInvalidArgument() || (!plan.resumable() && deliveredRows > 0)) {
            throw new IOException(
                    "Could not scan table '%s': %s. Check that Kudu is healthy; if the scan is older than the table's history, start the job without its state"
                            .formatted(plan.columns().table(), KuduErrors.withoutTrace(status.toString())),
                    failure);
        }
        timedOut |= status.isTimedOut();
        if (outage == null) {
            outage = plan.backoff();
        }
        outage.pauseAfter(status);
    }

    @Override
    public void close() {
        if (scanner != null) {
            scanner.stopKeepAlivePeriodically();
            scanner = null;
        }
        if (client != null) {
            client.close();
            client = null;
        }
    }
}
