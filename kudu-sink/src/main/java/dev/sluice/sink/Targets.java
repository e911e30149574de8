package dev.sluice.sink;

import com.google.common.base.Stopwatch;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.TableHandle;
import dev.sluice.kudu.internal.Tables;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The latest known definition of each table that one writer has met, and the client through which it writes.
 *
 * <p>The client is the writer's own, so that it can be cut off. Only one thread uses it at a time: the background
 * thread while a batch is in flight, and otherwise the task thread. {@link #known} and {@link #wasJustRechecked} need
 * no client. The one exception is {@link Target#hasNoImmutableColumnNow}, which only reads and takes no lease.
 */
final class Targets implements AutoCloseable {
    /** How long writes may use a table's handle before its name is resolved again. */
    private static final Duration MAX_HANDLE_AGE = Duration.ofSeconds(5);

    /** How long a run of bad rows may last before their table is opened again. */
    private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(2);

    private final WriterSettings settings;
    private final Runnable onRetry;
    private final Tables tables;
    private final Map<String, Target> byName = new ConcurrentHashMap<>();
    private final Map<String, Stopwatch> sinceRecheck = new HashMap<>();

    /** For each name, the id of the table that has taken changes since the last checkpoint. */
    private final Map<String, String> writtenIds = new HashMap<>();

    Targets(WriterSettings settings, Runnable onRetry) {
        this.settings = settings;
        this.onRetry = onRetry;
        tables = Tables.forWriting(settings.kudu());
    }

    /** Returns the table as it was last seen, which is good for folding but perhaps not for sending. */
    @Nullable
    Target known(String table) {
        return byName.get(table);
    }

    /** Returns the table as it was a few seconds ago at most, on the current client. */
    Target recent(String table) throws IOException, InterruptedException {
        Target known = known(table);
        return known != null && known.handle().isUsableWithin(MAX_HANDLE_AGE) ? known : reopen(table);
    }

    Target reopen(String table) throws IOException, InterruptedException {
        return reopen(table, backoff("open", table));
    }

    /**
     * Opens the table that has this name now, and throws if the changes since the last checkpoint went to a different
     * table.
     */
    Target reopen(String table, Backoff backoff) throws IOException, InterruptedException {
        TableHandle handle = tables.retrying(backoff, client -> client.reopen(table));
        if (!writtenIds.getOrDefault(table, handle.id()).equals(handle.id())) {
            throw new IOException(
                    "Table '%s' was replaced by another of that name, which lacks the changes since the last checkpoint; restart the job from that checkpoint to write them there"
                            .formatted(table));
        }
        Target target = new Target(handle, settings);
        byName.put(table, target);
        return target;
    }

    /** Reopens a table because a change does not fit it. */
    Target recheck(String table) throws IOException, InterruptedException {
        Target target = reopen(table);
        sinceRecheck.put(table, Stopwatch.createStarted());
        return target;
    }

    boolean wasJustRechecked(String table) {
        Stopwatch since = sinceRecheck.get(table);
        return since != null && since.elapsed().compareTo(RECHECK_INTERVAL) < 0;
    }

    void wroteTo(String table, Target target) {
        writtenIds.put(table, target.handle().id());
    }

    /**
     * Throws unless each table that has taken changes still has its name. Requests address a table by id, so they still
     * succeed after a rename or a soft delete.
     */
    void confirmWrittenTables() throws IOException, InterruptedException {
        for (String table : writtenIds.keySet()) {
            reopen(table);
        }
        writtenIds.clear();
    }

    /** Retires the current client, and returns once none of its requests can be sent any more. */
    void replaceClient() {
        try (Tables.Lease client = tables.lease()) {
            client.retire();
        }
    }

    Backoff backoff(String verb, String table) {
        return new Backoff(
                "%s table '%s' of Kudu at %s".formatted(verb, table, settings.kudu()), settings.retryFor(), onRetry);
    }

    @Override
    public void close() {
        tables.close();
    }
}
