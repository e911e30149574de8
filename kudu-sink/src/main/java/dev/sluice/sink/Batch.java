package dev.sluice.sink;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/** The changes between two flushes, folded per key. The task thread fills it, and then hands it over for good. */
final class Batch {
    /** One table's rows, all in the layout that the table had when the first of them arrived. */
    record Part(Target target, Map<RowKey, FoldedRow> rows) {}

    private final boolean keepAllInputs;
    private final Map<String, Part> parts = new HashMap<>();
    private long changes;
    private long rows;
    private long bytes;

    Batch(boolean keepAllInputs) {
        this.keepAllInputs = keepAllInputs;
    }

    Part partFor(String table, Targets targets) throws IOException, InterruptedException {
        Part part = parts.get(table);
        if (part == null) {
            part = new Part(targets.get(table), new LinkedHashMap<>());
            parts.put(table, part);
        }
        return part;
    }

    /** Folds in a change, or throws a {@link BadInputException} and stays as it was. */
    void add(Part part, Change input) {
        Change bound = part.target().bind(input);
        FoldedRow fresh = new FoldedRow(bound.row(), part.target().keys());
        FoldedRow row = part.rows().putIfAbsent(fresh, fresh);
        if (row == null) {
            row = fresh;
            rows++;
        } else {
            bytes -= row.bytes();
        }
        row.add(input, bound, part.target(), keepAllInputs);
        bytes += row.bytes();
        changes++;
    }

    Collection<Part> parts() {
        return parts.values();
    }

    long changes() {
        return changes;
    }

    long rows() {
        return rows;
    }

    long bytes() {
        return bytes;
    }
}
