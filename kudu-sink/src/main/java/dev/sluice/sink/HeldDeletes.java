package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The deletes that wait to see whether a new row for their key follows, oldest first. Not thread-safe. */
final class HeldDeletes {
    private static final long BRIEF_HOLD_NANOS = Duration.ofMillis(200).toNanos();
    private static final int MAX_HELD_BRIEFLY = 10_000;
    private static final Duration WAIT_WITHOUT_CHECKPOINTS = Duration.ofSeconds(10);
    /** This is longer than the sink's own retries, whose backpressure can delay the second row of an update. */
    private static final Duration WAIT_WHILE_BUSY = Duration.ofMinutes(5);

    private static final long ENTRY_OVERHEAD_BYTES = 100;
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 8;

    /** What ends the wait of a delete that no new row follows. */
    enum Release {
        /** Nothing is lost if the new row comes after the delete, so the wait only saves the row from flickering. */
        SOON,
        /** An aligned checkpoint, or the end of the input, shows that no new row is on its way. */
        AT_FLUSH,
        /** Checkpoints come, but in at-least-once mode, where one can fall between the two rows of an update. */
        AT_UNALIGNED_FLUSH,
        /** The job is unbounded and has no checkpoints, so only a timeout can end the wait. */
        UNCERTAIN
    }

    /**
     * A delete that is being held back.
     *
     * @param kind the kind of the record that asked for the delete
     * @param sinceNanos when that record came
     */
    record Held(Change delete, RowKind kind, long sinceNanos) {}

    private final Map<RowKey, Held> byKey = new LinkedHashMap<>();
    private final String table;
    private final int[] keys;
    private final Release release;
    private final boolean deletesMayStartUpdates;
    private long bytes;

    HeldDeletes(TableSchema schema, Release release, boolean deletesMayStartUpdates) {
        table = schema.table();
        keys = schema.keyIndexes();
        this.release = release;
        this.deletesMayStartUpdates = deletesMayStartUpdates;
    }

    /** Returns the delete that waits for this row's key. */
    @Nullable
    Held find(PackedRow row) {
        return byKey.isEmpty() ? null : byKey.get(new RowKey(row, keys));
    }

    /** Holds a delete for a key that has none waiting. */
    void add(Change delete, RowKind kind) {
        Held held = new Held(delete, kind, System.nanoTime());
        byKey.put(new RowKey(delete.row(), keys), held);
        bytes += sizeOf(held);
        checkState(
                release == Release.SOON || bytes <= MAX_BYTES,
                "%s deletes for table '%s' wait to see whether they are part of an update, and they fill an eighth of the heap; checkpoint more often, add heap, or write every column",
                byKey.size(),
                table);
    }

    void remove(Held held) {
        byKey.remove(new RowKey(held.delete().row(), keys));
        bytes -= sizeOf(held);
    }

    void releaseAll(Collector<Change> out) {
        for (Held held : byKey.values()) {
            if (release == Release.AT_UNALIGNED_FLUSH && mayStartUpdate(held)) {
                throw undecided(held, "an aligned checkpoint", "execution.checkpointing.mode to EXACTLY_ONCE");
            }
            out.collect(held.delete());
        }
        byKey.clear();
        bytes = 0;
    }

    /** Emits the deletes that have waited long enough, and fails if one can be neither applied nor kept. */
    void releaseDue(boolean inputIsIdle, Collector<Change> out) {
        while ((release == Release.SOON || release == Release.UNCERTAIN) && !byKey.isEmpty()) {
            Held oldest = byKey.values().iterator().next();
            if (!isDue(oldest, inputIsIdle)) {
                return;
            }
            remove(oldest);
            out.collect(oldest.delete());
        }
    }

    private boolean isDue(Held held, boolean inputIsIdle) {
        long waitedNanos = System.nanoTime() - held.sinceNanos();
        if (release == Release.SOON) {
            return waitedNanos >= BRIEF_HOLD_NANOS || byKey.size() > MAX_HELD_BRIEFLY;
        }
        if (!mayStartUpdate(held)) {
            return waitedNanos >= WAIT_WITHOUT_CHECKPOINTS.toNanos();
        }
        if (waitedNanos >= (inputIsIdle ? WAIT_WITHOUT_CHECKPOINTS : WAIT_WHILE_BUSY).toNanos()) {
            throw undecided(held, "a checkpoint", "execution.checkpointing.interval");
        }
        return false;
    }

    private boolean mayStartUpdate(Held held) {
        return held.kind() != RowKind.DELETE || deletesMayStartUpdates;
    }

    private IllegalStateException undecided(Held held, String proof, String setting) {
        return new IllegalStateException(
                "The row with key %s of table '%s' was retracted, and no new row has followed. Deleting it would lose the columns that the job does not write if one is still on its way, which only %s can rule out; set %s"
                        .formatted(held.delete().row().describeKey(), table, proof, setting));
    }

    private static long sizeOf(Held held) {
        return ENTRY_OVERHEAD_BYTES + FoldedRow.sizeOf(held.delete());
    }
}
