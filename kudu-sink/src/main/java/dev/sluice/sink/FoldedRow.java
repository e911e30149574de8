package dev.sluice.sink;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.RowBytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of one key's changes in a batch, folded into at most two that have the same effect on any stored row: a delete or an
 * update, then an upsert.
 */
final class FoldedRow extends RowKey {
    /** The heap overhead in bytes, on a 64-bit JVM, of the objects around one change and around one folded row. */
    private static final int CHANGE_OVERHEAD_BYTES = 160;

    private static final int ROW_OVERHEAD_BYTES = 160;

    private @Nullable Change deleteOrUpdate;
    private @Nullable Change upsert;
    /** The changes as they arrived, to send one by one if Kudu refuses the fold or the table's rules have changed. */
    private final List<Change> inputs = new ArrayList<>(1);

    private long inputBytes;

    /** How many inputs there are up to and including the upsert that may create the row, and their size. */
    private int creatingInputs;

    private long creatingBytes;

    /** Whether the input after those overwrites all that they set. */
    private boolean creatorIsOverwritten;

    FoldedRow(PackedRow row, int[] keys) {
        super(row, keys);
    }

    /**
     * Folds in the key's next change.
     *
     * @param keepAll whether inputs that no longer have any effect are kept too, as dead letters need
     */
    void add(Change input, Change bound, Target target, boolean keepAll) {
        readKeyFrom(bound.row());
        boolean deleted = deleteOrUpdate != null && deleteOrUpdate.operation() == Operation.DELETE;
        boolean creates = upsert == null && bound.operation() == Operation.UPSERT;
        if (bound.operation() == Operation.DELETE) {
            deleteOrUpdate = bound;
            upsert = null;
            creatorIsOverwritten = false;
        } else if (upsert != null) {
            upsert = merge(upsert, bound, target);
        } else if (bound.operation() == Operation.UPSERT) {
            upsert = bound;
        } else if (!deleted) {
            deleteOrUpdate = deleteOrUpdate == null ? bound : merge(deleteOrUpdate, bound, target);
        }
        if (!deleted
                && deleteOrUpdate != null
                && upsert != null
                && RowBytes.covers(upsert.row(), deleteOrUpdate.row())) {
            deleteOrUpdate = null;
        }
        if (!keepAll) {
            forgetWhatIsOverwrittenBy(bound, deleted, creates);
        }
        inputs.add(input);
        inputBytes += sizeOf(input);
        if (creates) {
            creatingInputs = inputs.size();
            creatingBytes = inputBytes;
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void forgetWhatIsOverwrittenBy(Change bound, boolean deleted, boolean creates) {
        boolean overwritesAll = upsert == bound && (deleteOrUpdate == null || deleted);
        if (deleteOrUpdate == bound || (overwritesAll && creates && !deleted)) {
            keepFirstInputs(0, 0);
        } else if (overwritesAll && creates) {
            // A delete always overwrites everything before it, so it is the first input.
            keepFirstInputs(1, sizeOf(inputs.get(0)));
        } else if (overwritesAll) {
            // The input that creates the row still counts if a column turns out to have become immutable.
            keepFirstInputs(creatingInputs, creatingBytes);
            creatorIsOverwritten = true;
        }
    }

    /** Returns the size of the inputs that count only if a column has become immutable. */
    long overwrittenBytes() {
        return creatorIsOverwritten ? creatingBytes - deleteBytes() : 0;
    }

    /** Drops those inputs, so that the one that overwrote them creates the row. */
    void forgetOverwritten() {
        if (creatorIsOverwritten) {
            int deletes = deleteOrUpdate == null ? 0 : 1;
            inputBytes -= overwrittenBytes();
            inputs.subList(deletes, creatingInputs).clear();
            creatingInputs = deletes + 1;
            creatingBytes = deleteBytes() + sizeOf(inputs.get(deletes));
            creatorIsOverwritten = false;
        }
    }

    /** Once the creator is overwritten, all that can stand before it is a delete, as the first input. */
    private long deleteBytes() {
        return deleteOrUpdate == null ? 0 : sizeOf(inputs.get(0));
    }

    private void keepFirstInputs(int count, long bytes) {
        for (int i = inputs.size() - 1; i >= count; i--) {
            inputs.remove(i);
        }
        inputBytes = bytes;
    }

    /**
     * Overwrites earlier cells with later ones, except in immutable columns, where only the write that creates the row
     * counts.
     */
    private static Change merge(Change earlier, Change later, Target target) {
        int[] immutable = target.immutableColumns();
        if (immutable.length == 0
                && later.operation() == earlier.operation()
                && RowBytes.covers(later.row(), earlier.row())) {
            return later;
        }
        RowBuilder merged = new RowBuilder(target.schema());
        for (int i = 0; i < target.schema().size(); i++) {
            merged.copy(i, later.row().isMissing(i) || Ints.contains(immutable, i) ? earlier.row() : later.row(), i);
        }
        return earlier.withRow(merged.build());
    }

    List<Change> folded() {
        return deleteOrUpdate == null
                ? List.of(requireNonNull(upsert))
                : upsert == null ? List.of(deleteOrUpdate) : List.of(deleteOrUpdate, upsert);
    }

    List<Change> inputs() {
        return inputs;
    }

    /** Returns how many bytes of heap this row holds. */
    long bytes() {
        return ROW_OVERHEAD_BYTES + inputBytes + ownBytes(deleteOrUpdate) + ownBytes(upsert);
    }

    /**
     * Returns a folded change's size, or 0 if it shares its bytes with the last input, as it does unless converted or
     * merged.
     */
    @SuppressWarnings("ReferenceEquality")
    private long ownBytes(@Nullable Change folded) {
        return folded == null || folded.row() == inputs.get(inputs.size() - 1).row() ? 0 : sizeOf(folded);
    }

    static int sizeOf(Change change) {
        return CHANGE_OVERHEAD_BYTES + RowBytes.of(change.row()).length;
    }
}
