package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.KuduConnection;
import java.io.IOException;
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

    /** Unfolded changes go a slice at a time, since one key's slice must fit in one request. */
    private static final long MAX_SLICE_BYTES = 256 << 10;

    private final KuduConnection kudu;
    private final Targets targets;
    private final AtomicLong retries;
    private final ChunkBudget budget;

    BatchSender(KuduConnection kudu, Targets targets, AtomicLong retries, ChunkBudget budget) {
        this.budget = budget;
        this.kudu = kudu;
        this.targets = targets;
        this.retries = retries;
    }

    Outcome send(Batch batch) throws IOException, InterruptedException {
        Stopwatch elapsed = Stopwatch.createStarted();
        List<DeadLetter> refused = new ArrayList<>();
        long bytes = 0;
        for (Batch.Part part : batch.parts()) {
            List<FoldedRow> rows = List.copyOf(part.rows().values());
            List<KeyWrite> writes =
                    rows.stream().map(row -> new KeyWrite(row.folded())).toList();
            write(part.target().name(), writes);
            List<Queue<Change>> unfolded = new ArrayList<>();
            for (int i = 0; i < rows.size(); i++) {
                bytes += writes.get(i).bytes();
                if (!writes.get(i).refusals().isEmpty()) {
                    unfolded.add(new ArrayDeque<>(rows.get(i).inputs()));
                }
            }
            writeOneByOne(part.target().name(), unfolded, refused);
        }
        return new Outcome(new Flush(batch.changes(), batch.rows(), bytes, elapsed.elapsed()), refused);
    }

    /** Writes each key's original changes in order, so that the valid ones land and the guilty ones are named. */
    private void writeOneByOne(String table, List<Queue<Change>> keys, List<DeadLetter> refused)
            throws IOException, InterruptedException {
        while (!keys.isEmpty()) {
            List<KeyWrite> writes = keys.stream().map(BatchSender::nextSlice).toList();
            write(table, writes);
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

    /** Repeats each write, whole, until Kudu has given a verdict on all its changes. */
    private void write(String table, List<KeyWrite> writes) throws IOException, InterruptedException {
        Target target = targets.get(table);
        Backoff backoff = targets.backoff("write to", table);
        List<KeyWrite> unsettled = writes;
        for (boolean reopened = false; ; reopened = true) {
            new WriteAttempt(kudu.asyncClient(), target, reopened).run(unsettled, budget);
            int attempted = unsettled.size();
            unsettled =
                    unsettled.stream().filter(write -> write.failure() != null).toList();
            if (unsettled.isEmpty()) {
                return;
            }
            if (unsettled.size() < attempted) {
                // A slow Kudu is not an outage: while rows land, the time limit starts again.
                backoff = targets.backoff("write to", table);
            }
            retries.incrementAndGet();
            // A stale schema or a new range partition needs no pause, only the reopening.
            if (reopened) {
                backoff.pauseAfter(String.valueOf(unsettled.get(0).failure()));
            }
            target = targets.reopen(table, backoff);
        }
    }

    static DeadLetter deadLetter(Change change, String cause) {
        return DeadLetter.of(
                WriterSettings.STAGE,
                "table '%s', key %s: %s".formatted(change.table(), change.row().describeKey(), cause),
                change.origin(),
                change.toString().getBytes(UTF_8));
    }
}
