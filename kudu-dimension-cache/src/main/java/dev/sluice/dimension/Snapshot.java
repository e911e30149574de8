package dev.sluice.dimension;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.kudu.internal.Scans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A dimension's rows at one moment. Immutable, so any number of threads may read it. */
final class Snapshot {
    private static final int ARRAY_HEADER_BYTES = 16;
    private static final int GROUP_BYTES_PER_ROW = 64;

    private final Layout layout;
    private final RowIndex byPrimaryKey;
    /** The same index as {@link #byPrimaryKey} when the join is on that. */
    private final RowIndex byJoinKey;

    private final long rowBytes;
    private final long takenAtMillis;

    private Snapshot(Editor editor, long takenAtMillis) {
        layout = editor.layout;
        byPrimaryKey = editor.byPrimaryKey;
        byJoinKey = requireNonNullElse(editor.byOtherKey, byPrimaryKey);
        rowBytes = editor.rowBytes;
        this.takenAtMillis = takenAtMillis;
    }

    static Editor empty(Layout layout, int expectedRows) {
        return new Editor(layout, expectedRows);
    }

    /** Returns an editor that starts with these rows, and leaves this snapshot as it is. */
    Editor edit() {
        return new Editor(this);
    }

    Layout layout() {
        return layout;
    }

    int rows() {
        return byPrimaryKey.size();
    }

    long bytes() {
        return rowBytes + byPrimaryKey.slotBytes();
    }

    long takenAtMillis() {
        return takenAtMillis;
    }

    /** Returns the rows whose join columns equal these cells of the key. */
    List<PackedRow> find(PackedRow key, int[] keyColumns) {
        return rowsOf(byJoinKey.find(key, keyColumns));
    }

    List<PackedRow> find(long key) {
        return rowsOf(byJoinKey.find(key));
    }

    List<PackedRow> find(byte[] key) {
        return rowsOf(byJoinKey.find(key));
    }

    private List<PackedRow> rowsOf(@Nullable Object entry) {
        if (entry instanceof RowIndex group) {
            List<PackedRow> rows = new ArrayList<>(group.size());
            group.forEachRowNotSharedWith(null, rows::add);
            return rows;
        }
        return entry == null ? List.of() : Collections.singletonList(RowBytes.wrap(layout.schema(), (byte[]) entry));
    }

    /**
     * Returns this snapshot's own bytes for an equal row, so that a reload keeps no second copy of what has not
     * changed.
     */
    byte @Nullable [] sameAs(PackedRow row) {
        return byPrimaryKey.find(row) instanceof byte[] held && Arrays.equals(held, RowBytes.of(row)) ? held : null;
    }

    /** Reports what turns an earlier snapshot of the same layout, or else an empty one, into this. */
    void forEachChangeSince(@Nullable Snapshot earlier, Scans.RowHandler handler) {
        byPrimaryKey.forEachRowNotSharedWith(earlier == null ? null : earlier.byPrimaryKey, row -> {
            if (earlier == null || earlier.sameAs(row) == null) {
                handler.accept(row, false);
            }
        });
        if (earlier != null) {
            earlier.byPrimaryKey.forEachRowNotSharedWith(byPrimaryKey, row -> {
                if (byPrimaryKey.find(row) == null) {
                    handler.accept(row, true);
                }
            });
        }
    }

    /** Builds one snapshot, on one thread. It must not be used after {@link #finish}. */
    static final class Editor {
        private final Layout layout;
        /**
         * The token that marks the indexes this editor may change. If it were the editor itself, the indexes would keep
         * the editor alive, with all that it refers to.
         */
        private final Object owner = new Object();

        private final int[] primaryKey;
        private final RowIndex byPrimaryKey;
        private final @Nullable RowIndex byOtherKey;
        private long rowBytes;

        private Editor(Layout layout, int expectedRows) {
            this.layout = layout;
            boolean joinsOnPrimaryKey = Set.copyOf(layout.joinKeys())
                    .equals(Set.copyOf(layout.schema().keyNames()));
            primaryKey = layout.schema().keyIndexes();
            byPrimaryKey = new RowIndex(
                    layout.schema(), joinsOnPrimaryKey ? layout.joinColumns() : primaryKey, owner, expectedRows);
            byOtherKey = joinsOnPrimaryKey ? null : new RowIndex(layout.schema(), layout.joinColumns(), owner, 0);
        }

        private Editor(Snapshot base) {
            layout = base.layout;
            primaryKey = layout.schema().keyIndexes();
            byPrimaryKey = base.byPrimaryKey.editableBy(owner);
            byOtherKey = base.byJoinKey == base.byPrimaryKey ? null : base.byJoinKey.editableBy(owner);
            rowBytes = base.rowBytes;
        }

        Layout layout() {
            return layout;
        }

        int rows() {
            return byPrimaryKey.size();
        }

        long bytes() {
            return rowBytes + byPrimaryKey.slotBytes();
        }

        void apply(PackedRow row, boolean deleted) {
            if ((deleted ? byPrimaryKey.remove(row) : byPrimaryKey.put(row, RowBytes.of(row))) instanceof byte[] old) {
                rowBytes -= bytesOf(old);
                if (byOtherKey != null) {
                    leaveGroup(byOtherKey, RowBytes.wrap(layout.schema(), old));
                }
            }
            if (!deleted) {
                rowBytes += bytesOf(RowBytes.of(row));
                if (byOtherKey != null) {
                    enterGroup(byOtherKey, row);
                }
            }
        }

        Snapshot finish(long takenAtMillis) {
            return new Snapshot(this, takenAtMillis);
        }

        private void enterGroup(RowIndex index, PackedRow row) {
            Object entry = index.find(row);
            if (entry == null) {
                index.put(row, RowBytes.of(row));
                return;
            }
            RowIndex group = entry instanceof RowIndex existing
                    ? existing.editableBy(owner)
                    : new RowIndex(layout.schema(), primaryKey, owner, 2);
            if (entry instanceof byte[] alone) {
                group.put(RowBytes.wrap(layout.schema(), alone), alone);
            }
            group.put(row, RowBytes.of(row));
            index.put(row, group);
        }

        private void leaveGroup(RowIndex index, PackedRow row) {
            if (index.find(row) instanceof RowIndex existing && existing.size() > 1) {
                RowIndex group = existing.editableBy(owner);
                group.remove(row);
                index.put(row, group);
            } else {
                index.remove(row);
            }
        }

        private long bytesOf(byte[] row) {
            return arrayBytes(row) + (byOtherKey == null ? 0 : GROUP_BYTES_PER_ROW);
        }
    }

    static long arrayBytes(byte[] row) {
        return (ARRAY_HEADER_BYTES + row.length + 7L) & ~7;
    }
}
