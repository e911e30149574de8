package dev.sluice.cdc.internal.delimited;

import com.google.common.collect.Maps;
import dev.sluice.core.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The columns that each table's lines are known to hold, where only the table tells their order. A job keeps this in its
 * checkpoints, because after a restart it could not otherwise tell that a table has changed. Thread-safe.
 */
final class KnownColumns {
    private final DelimitedFormat format;
    private final Map<String, List<String>> byTable = new ConcurrentHashMap<>();

    KnownColumns(DelimitedFormat format, Map<String, TableSchema> pinned) {
        this.format = format;
        pinned.forEach((table, schema) ->
                reconcile(table, LinePlan.feedColumns(schema, format.of(table).layout())));
    }

    void restore(Map<String, List<String>> stored) {
        byTable.putAll(
                Maps.filterKeys(stored, table -> format.of(table).layout().followsTheTable()));
    }

    Map<String, List<String>> snapshot() {
        return Map.copyOf(byTable);
    }

    /** Returns the columns that a table's lines hold, given those that the table has now. */
    List<String> reconcile(String table, List<String> now) {
        LineLayout layout = format.of(table).layout();
        return layout.followsTheTable()
                ? byTable.merge(table, now, (earlier, unused) -> isSuperseded(earlier, now, layout) ? now : earlier)
                : now;
    }

    /**
     * Returns whether the table's present columns replace the remembered ones. After a column is dropped that is safe,
     * because older lines are too wide to be misread. After columns have moved, only the user can say that the feed
     * changed too.
     */
    private static boolean isSuperseded(List<String> earlier, List<String> now, LineLayout layout) {
        return now.size() < earlier.size()
                || (haveMoved(earlier, now) ? layout.acceptsNewColumns() : now.size() == earlier.size());
    }

    static boolean haveMoved(List<String> earlier, List<String> now) {
        return IntStream.range(0, earlier.size())
                .anyMatch(i -> now.contains(earlier.get(i)) && now.indexOf(earlier.get(i)) != i);
    }
}
