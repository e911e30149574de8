package dev.sluice.dimension;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.RowHashes;
import dev.sluice.core.TableSchema;
import java.util.BitSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A hash table of packed rows, found by some of their columns. An entry is a row's bytes, or another index that holds
 * all rows with those values.
 *
 * <p>It is copy-on-write by pages. Only its owner changes it; for anyone else, {@link #editableBy} makes a copy that
 * shares each page until it is written. So a refresh costs in proportion to its changes, and readers of the old index
 * need no lock.
 */
final class RowIndex {
    /** Each probe that misses costs a read from main memory, so the table is kept sparse. */
    private static final int SLOTS_PER_ENTRY = 3;

    private static final int PAGE_BITS = 8;
    private static final int PAGE_SIZE = 1 << PAGE_BITS;

    private final TableSchema schema;
    private final int[] columns;
    private final Object owner;
    private @Nullable Object[][] pages;
    /** The pages that this copy still shares with the index that it was made from. */
    private @Nullable BitSet sharedPages;

    private int mask;
    private int size;
    /**
     * Any row that this index has held. When the index is a group, this row supplies the join key that all its rows
     * share.
     */
    private byte[] sample = {};

    RowIndex(TableSchema schema, int[] columns, Object owner, int expectedSize) {
        this(
                schema,
                columns,
                owner,
                emptyPages(Integer.highestOneBit(Math.max(1, expectedSize) * SLOTS_PER_ENTRY - 1) * 2));
    }

    private RowIndex(TableSchema schema, int[] columns, Object owner, @Nullable Object[][] pages) {
        this.schema = schema;
        this.columns = columns;
        this.owner = owner;
        this.pages = pages;
        mask = pages.length * pages[0].length - 1;
    }

    @SuppressWarnings("ReferenceEquality")
    RowIndex editableBy(Object editor) {
        if (editor == owner) {
            return this;
        }
        RowIndex copy = new RowIndex(schema, columns, editor, pages.clone());
        copy.sharedPages = new BitSet();
        copy.sharedPages.set(0, pages.length);
        copy.size = size;
        copy.sample = sample;
        return copy;
    }

    int size() {
        return size;
    }

    long slotBytes() {
        return (mask + 1L) * Integer.BYTES;
    }

    /** Returns the entry whose indexed cells equal these cells of the key. */
    @Nullable
    Object find(PackedRow key, int[] keyColumns) {
        return at(slotOf(key, keyColumns));
    }

    /** Finds a value of the one indexed column, which holds integers, without making a row of it. */
    @Nullable
    Object find(long key) {
        int column = columns[0];
        for (int slot = RowHashes.of(key) & mask; ; slot = (slot + 1) & mask) {
            Object entry = at(slot);
            if (entry == null || RowBytes.holds(rowOf(entry), column, key)) {
                return entry;
            }
        }
    }

    /** Like {@link #find(long)}, for a text column whose value is given as UTF-8. */
    @Nullable
    Object find(byte[] key) {
        int column = columns[0];
        for (int slot = RowHashes.of(key) & mask; ; slot = (slot + 1) & mask) {
            Object entry = at(slot);
            if (entry == null || RowBytes.holds(rowOf(entry), column, key)) {
                return entry;
            }
        }
    }

    @Nullable
    Object find(PackedRow row) {
        return find(row, columns);
    }

    /** Stores an entry under a row's values, and returns the entry that it replaces. */
    @Nullable
    Object put(PackedRow row, Object entry) {
        int slot = slotOf(row, columns);
        Object replaced = at(slot);
        set(slot, entry);
        sample = RowBytes.of(row);
        if (replaced == null && ++size > (mask + 1) / SLOTS_PER_ENTRY) {
            grow();
        }
        return replaced;
    }

    @Nullable
    Object remove(PackedRow row) {
        int gap = slotOf(row, columns);
        Object removed = at(gap);
        if (removed == null) {
            return null;
        }
        // Later entries of the probe sequence move back into the gap, unless that would
        // put them before their home slot.
        int slot = (gap + 1) & mask;
        for (Object entry = at(slot); entry != null; entry = at(slot)) {
            if (((slot - RowHashes.of(rowOf(entry), columns)) & mask) >= ((slot - gap) & mask)) {
                set(gap, entry);
                gap = slot;
            }
            slot = (slot + 1) & mask;
        }
        set(gap, null);
        size--;
        return removed;
    }

    /** Visits the rows of an index without groups, but passes over the pages that it shares with the other. */
    @SuppressWarnings("ReferenceEquality")
    void forEachRowNotSharedWith(@Nullable RowIndex other, Consumer<PackedRow> visitor) {
        for (int page = 0; page < pages.length; page++) {
            if (other == null || other.pages.length != pages.length || other.pages[page] != pages[page]) {
                for (Object entry : pages[page]) {
                    if (entry != null) {
                        visitor.accept(rowOf(entry));
                    }
                }
            }
        }
    }

    private int slotOf(PackedRow key, int[] keyColumns) {
        int slot = RowHashes.of(key, keyColumns) & mask;
        for (Object entry = at(slot);
                entry != null && !RowBytes.cellsEqual(key, keyColumns, rowOf(entry), columns);
                entry = at(slot)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private PackedRow rowOf(Object entry) {
        return RowBytes.wrap(schema, entry instanceof byte[] bytes ? bytes : ((RowIndex) entry).sample);
    }

    private @Nullable Object at(int slot) {
        return pages[slot >>> PAGE_BITS][slot & (PAGE_SIZE - 1)];
    }

    private void set(int slot, @Nullable Object entry) {
        int page = slot >>> PAGE_BITS;
        if (sharedPages != null && sharedPages.get(page)) {
            pages[page] = pages[page].clone();
            sharedPages.clear(page);
        }
        pages[page][slot & (PAGE_SIZE - 1)] = entry;
    }

    private void grow() {
        @Nullable Object[][] old = pages;
        pages = emptyPages(2 * (mask + 1));
        mask = 2 * mask + 1;
        sharedPages = null;
        for (@Nullable Object[] page : old) {
            for (Object entry : page) {
                if (entry != null) {
                    int slot = RowHashes.of(rowOf(entry), columns) & mask;
                    while (at(slot) != null) {
                        slot = (slot + 1) & mask;
                    }
                    set(slot, entry);
                }
            }
        }
    }

    private static @Nullable Object[][] emptyPages(int slots) {
        return new Object[Math.max(1, slots >>> PAGE_BITS)][Math.min(slots, PAGE_SIZE)];
    }
}
