package dev.sluice.sink;

import com.google.common.collect.Maps;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The changes between two flushes, folded per key. The task thread fills it, then hands it to the sender and never
 * touches it again.
 */
final class Batch {
    /** One table's rows, all in the layout that the table had when the first of them arrived. */
    static final class Part {
        private final String table;
        private final Target target;
        private final Map<RowKey, FoldedRow> rows = new LinkedHashMap<>();
        private boolean reliesOnRules;
        private long changes;

        private Part(String table, Target target) {
            this.table = table;
            this.target = target;
            reliesOnRules = target.immutableColumns().length > 0;
        }

        String table() {
            return table;
        }

        Target target() {
            return target;
        }

        List<FoldedRow> rows() {
            return List.copyOf(rows.values());
        }

        /**
         * Returns whether the folded rows depend on the table's defaults or immutable columns. If those have changed,
         * Kudu would accept the wrong rows without an error.
         */
        boolean reliesOnRules() {
            return reliesOnRules;
        }
    }

    /** Kudu is asked about a table only if that can free more than one part in this many of the batch. */
    private static final int LEAST_SHARE_TO_FREE = 64;

    /** The task thread waits for each answer, so a batch that stays nearly full must not go on asking. */
    private static final int MAX_QUESTIONS = 8;

    private final boolean keepAllInputs;
    private final Map<String, Part> parts = new HashMap<>();
    /** The last origin seen from each earlier partition or file. That of the current one is {@link #lastOrigin}. */
    private final Map<Origin, Origin> lastOrigins = new LinkedHashMap<>();

    private Origin lastOrigin = Origin.UNKNOWN;
    private long rows;
    private long bytes;
    private int questions;

    Batch(boolean keepAllInputs) {
        this.keepAllInputs = keepAllInputs;
    }

    /** Returns the table's part, or null if the batch has no change for it yet. */
    @Nullable
    Part partFor(String table) {
        return parts.get(table);
    }

    Part addPart(String table, Target target) {
        Part part = new Part(table, target);
        parts.put(table, part);
        return part;
    }

    /** Folds in a change, or throws a {@link BadInputException} and leaves the batch unchanged. */
    void add(Part part, Change input) {
        Change bound = part.target().bind(input);
        FoldedRow fresh = new FoldedRow(bound.row(), part.target().keys());
        FoldedRow row = part.rows.putIfAbsent(fresh, fresh);
        part.reliesOnRules |= row != null
                || (input.operation() == Operation.INSERT && !input.row().isComplete());
        if (row == null) {
            row = fresh;
            rows++;
        } else {
            bytes -= row.bytes();
        }
        row.add(input, bound, part.target(), keepAllInputs);
        bytes += row.bytes();
        part.changes++;
        // Changes come in long runs from one input, so the map is touched only when the input differs.
        if (input.origin().partition() != lastOrigin.partition()
                || !input.origin().source().equals(lastOrigin.source())) {
            keepLastOrigin();
        }
        lastOrigin = input.origin();
    }

    /**
     * Makes room by dropping overwritten inputs, and returns whether it dropped any. They are kept in case a column has
     * become immutable, so they can go once Kudu says that none has.
     */
    boolean forgetOverwritten() throws InterruptedException {
        long before = bytes;
        for (Part part : parts.values()) {
            long overwritten = part.rows.values().stream()
                    .mapToLong(FoldedRow::overwrittenBytes)
                    .sum();
            if (overwritten <= before / LEAST_SHARE_TO_FREE || questions == MAX_QUESTIONS) {
                continue;
            }
            questions++;
            if (part.target().hasNoImmutableColumnNow()) {
                part.rows.values().forEach(FoldedRow::forgetOverwritten);
                bytes -= overwritten;
            }
        }
        return bytes < before;
    }

    private void keepLastOrigin() {
        if (!lastOrigin.source().isEmpty()) {
            lastOrigins.put(new Origin(lastOrigin.source(), lastOrigin.partition(), -1, 0), lastOrigin);
        }
    }

    Collection<Part> parts() {
        return parts.values();
    }

    /** Describes the batch once it has landed, given the size of its folded rows and the time that Kudu took. */
    Flush toFlush(long sentBytes, Duration time) {
        keepLastOrigin();
        Map<String, Long> changesByTable = Map.copyOf(
                Maps.transformValues(Maps.filterValues(parts, part -> part.changes > 0), part -> part.changes));
        long changes =
                changesByTable.values().stream().mapToLong(Long::longValue).sum();
        return new Flush(changes, rows, sentBytes, time, changesByTable, List.copyOf(lastOrigins.values()));
    }

    long rows() {
        return rows;
    }

    long bytes() {
        return bytes;
    }
}
