package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.kudu.internal.Backoff;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Gets one batch into Kudu, on the writer's background thread. It returns only when each change has landed or is known to
 * be a bad row, so the next batch cannot overtake any of them.
 */
final class BatchSender {
    /** What became of a batch. */
    record Outcome(Flush flush, List<DeadLetter> refused) {}

    /** Unfolded changes are sent in slices of about this size, because one key's slice must fit in one request. */
    private static final long MAX_SLICE_BYTES = 256 << 10;

    private final Targets targets;
    private final AtomicLong retries;
    private final ChunkBudget budget;
    private final FreezeGuard freezeGuard;
    private final Duration requestTimeout;

    BatchSender(
            Targets targets, AtomicLong retries, ChunkBudget budget, FreezeGuard freezeGuard, Duration requestTimeout) {
        this.targets = targets;
        this.retries = retries;
        this.budget = budget;
        this.freezeGuard = freezeGuard;
        this.requestTimeout = requestTimeout;
    }

    Outcome send(Batch batch) throws IOException, InterruptedException {
        Stopwatch elapsed = Stopwatch.createStarted();
        List<DeadLetter> refused = new ArrayList<>();
        long bytes = 0;
        for (Batch.Part part : batch.parts()) {
            bytes += send(part, refused);
        }
        return new Outcome(batch.toFlush(bytes, elapsed.elapsed()), refused);
    }

    /** Writes one table's rows, and returns their folded size in bytes. */
    private long send(Batch.Part part, List<DeadLetter> refused) throws IOException, InterruptedException {
        String table = part.table();
        List<FoldedRow> rows = part.rows();
        List<KeyWrite> writes =
                rows.stream().map(row -> new KeyWrite(row.folded())).toList();
        Target target = part.reliesOnRules() ? targets.reopen(table) : targets.recent(table);
        boolean foldIsValid = target.hasSameRulesAs(part.target());
        if (foldIsValid) {
            write(table, writes, part.reliesOnRules());
        }
        long bytes = 0;
        List<Queue<Change>> unfolded = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            bytes += writes.get(i).bytes();
            if (!foldIsValid || !writes.get(i).refusals().isEmpty()) {
                unfolded.add(new ArrayDeque<>(rows.get(i).inputs()));
            }
        }
        if (!unfolded.isEmpty()) {
            // An ALTER TABLE may have caused the refusal, so each change is checked against the table as it is now.
            targets.reopen(table);
            writeOneByOne(table, unfolded, refused);
        }
        return bytes;
    }

    /** Writes each key's original changes in order, so that the valid ones land and the bad ones are identified. */
    private void writeOneByOne(String table, List<Queue<Change>> keys, List<DeadLetter> refused)
            throws IOException, InterruptedException {
        while (!keys.isEmpty()) {
            List<KeyWrite> writes = keys.stream().map(BatchSender::nextSlice).toList();
            write(table, writes, true);
            writes.forEach(write ->
                    write.refusals().forEach(refusal -> refused.add(deadLetter(refusal.change(), refusal.reason()))));
            keys.removeIf(Queue::isEmpty);
        }
    }

    private static KeyWrite nextSlice(Queue<Change> changes) {
        List<Change> slice = new ArrayList<>();
        for (long bytes = 0; bytes < MAX_SLICE_BYTES && !changes.isEmpty(); ) {
            bytes += FoldedRow.sizeOf(changes.element());
            slice.add(changes.remove());
        }
        return new KeyWrite(slice);
    }

    /**
     * Repeats each write in full until Kudu has accepted or refused each of its changes.
     *
     * @param reopened whether the table was opened after the last of the changes had arrived
     */
    private void write(String table, List<KeyWrite> writes, boolean reopened) throws IOException, InterruptedException {
        Target target = targets.recent(table);
        Backoff backoff = targets.backoff("write to", table);
        List<KeyWrite> unsettled = writes;
        boolean abandonedRequests = false;
        for (boolean first = true; ; first = false) {
            if (!new WriteAttempt(target, reopened || !first, freezeGuard).run(unsettled, budget)) {
                targets.replaceClient();
                abandonedRequests = true;
            }
            int attempted = unsettled.size();
            unsettled =
                    unsettled.stream().filter(write -> write.failure() != null).toList();
            if (unsettled.size() < attempted) {
                targets.wroteTo(table, target);
                // A slow Kudu is not an outage: while rows land, the time limit starts again.
                backoff = targets.backoff("write to", table);
            }
            if (unsettled.isEmpty()) {
                break;
            }
            if (first) {
                // A stale schema, a new range or a new leader needs no pause, only the reopening.
                retries.incrementAndGet();
            } else {
                backoff.pauseAfter(String.valueOf(unsettled.get(0).failure()));
            }
            target = targets.reopen(table, backoff);
        }
        if (abandonedRequests) {
            outlastAbandonedRequests();
        }
    }

    /**
     * Waits until no server can still apply an abandoned request.
     *
     * <p>Such a request may sit in a server's socket or queue. It holds what has just been written again, so it does
     * harm only if it lands after newer writes. A server that has now answered has read its sockets, and it drops any
     * request that it has not started within one timeout of reading it.
     */
    private void outlastAbandonedRequests() throws InterruptedException {
        Thread.sleep(requestTimeout.toMillis());
    }

    static DeadLetter deadLetter(Change change, String cause) {
        return DeadLetter.of(
                WriterSettings.STAGE,
                "table '%s', key %s: %s".formatted(change.table(), change.row().describeKey(), cause),
                change.origin(),
                change.toJson().getBytes(UTF_8));
    }
}
