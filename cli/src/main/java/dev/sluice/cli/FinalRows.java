package dev.sluice.cli;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.options.WrongSetting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows that changes leave in tables that start empty. Without a key, every insert is a row of its own. */
final class FinalRows {
    private final Map<String, Map<PackedRow, PackedRow>> tables = new TreeMap<>();
    private final List<PackedRow> keyless = new ArrayList<>();

    void apply(Change change) {
        PackedRow row = change.row();
        if (row.schema().keyNames().isEmpty()) {
            if (change.operation() != Operation.INSERT) {
                throw new WrongSetting(change.origin()
                        .locate("an update or delete needs a key; mark one in --columns, as in id:int64:key"));
            }
            keyless.add(overlay(null, row));
            return;
        }
        tables.computeIfAbsent(change.table(), name -> new TreeMap<>(FinalRows::compareKeys))
                .compute(row, (key, stored) -> switch (change.operation()) {
                    case INSERT -> overlay(null, row);
                    case UPSERT -> overlay(stored, row);
                    case UPDATE -> stored == null ? null : overlay(stored, row);
                    case DELETE -> null;
                });
    }

    Stream<PackedRow> rows() {
        return Stream.concat(keyless.stream(), tables.values().stream().flatMap(table -> table.values().stream()));
    }

    /**
     * Returns the stored row overwritten by a change's cells. Lines may differ in width, so cells are matched by name,
     * in the wider of the two layouts.
     */
    private static PackedRow overlay(@Nullable PackedRow stored, PackedRow row) {
        TableSchema schema =
                stored != null && stored.schema().size() > row.schema().size() ? stored.schema() : row.schema();
        RowBuilder result = new RowBuilder(schema);
        for (String name : schema.names()) {
            int given = row.schema().find(name);
            result.set(
                    name,
                    given >= 0 && !row.isMissing(given)
                            ? row.get(given)
                            : stored != null && stored.schema().find(name) >= 0 ? stored.get(name) : null);
        }
        return result.build();
    }

    @SuppressWarnings("unchecked")
    private static int compareKeys(PackedRow one, PackedRow other) {
        for (String name : one.schema().keyNames()) {
            int mine = one.schema().indexOf(name);
            int theirs = other.schema().indexOf(name);
            int order = one.schema().column(mine).type().isVariableLength()
                    ? Arrays.compareUnsigned(one.getBytes(mine), other.getBytes(theirs))
                    : ((Comparable<Object>) requireNonNull(one.get(mine))).compareTo(requireNonNull(other.get(theirs)));
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
