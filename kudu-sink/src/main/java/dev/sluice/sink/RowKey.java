package dev.sluice.sink;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.RowHashes;
import org.jspecify.annotations.Nullable;

/** A row as a map key that looks only at the primary key. It may be compared only with keys of the same table layout. */
class RowKey {
    private final int[] columns;
    private final int hash;
    private PackedRow row;

    RowKey(PackedRow row, int[] columns) {
        this.row = row;
        this.columns = columns;
        hash = RowHashes.of(row, columns);
    }

    /** Returns whether two rows, of any schemas, have the same values in key columns of the same names. */
    static boolean haveSameKey(PackedRow one, PackedRow other) {

        if (one.schema().equals(other.schema())) {
            return RowBytes.keysEqual(one, other);
        }
        return VersionFilter.keyCellsOf(one).equals(VersionFilter.keyCellsOf(other));
    }

    /** Takes the key from a later row of the same key, so that the earlier row can be garbage-collected. */
    final void readKeyFrom(PackedRow later) {
        row = later;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof RowKey that && RowBytes.cellsEqual(row, columns, that.row, columns);
    }

    @Override
    public final int hashCode() {
        return hash;
    }
}
