package dev.sluice.kudu.internal;

import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A Kudu timestamp at which a table is read, together with what Kudu's history does not record: the table's id, its
 * columns and their defaults, and its tablets. A change to any of those alters rows without leaving a diff.
 *
 * @param timestamp empty if the table has no tablets
 */
public record ReadPoint(OptionalLong timestamp, String definition, Set<String> tabletIds) {
    /**
     * Returns the table's current read point. The handle's client must be new, or it may list tablets that are gone.
     */
    public static ReadPoint now(TableHandle table, TableSchema readable) throws IOException, InterruptedException {
        List<Integer> columnIds = table.schema().names().stream()
                .map(table.table().getSchema()::getColumnId)
                .toList();
        String definition = "%s %s %s %s".formatted(table.id(), table.schema(), table.defaults(), columnIds);
        Set<String> tabletIds = tabletIdsOf(table);
        return new ReadPoint(Scans.currentTimestamp(table, readable), definition, tabletIds);
    }

    /** Returns whether a diff scan from an earlier point to this one would see every change between the two. */
    public boolean continues(ReadPoint earlier) {
        return definition.equals(earlier.definition)
                && tabletIds.equals(earlier.tabletIds)
                && timestamp.isPresent()
                && earlier.timestamp.isPresent()
                && timestamp.getAsLong() >= earlier.timestamp.getAsLong();
    }

    /**
     * Throws if the handle's client now lists other tablets than this point has. A scanner skips a dropped range
     * without an error.
     */
    public void checkTabletsWereRead(TableHandle table) throws IOException, InterruptedException {
        if (!tabletIdsOf(table).equals(tabletIds)) {
            throw new IOException("The ranges of table '%s' changed while it was read"
                    .formatted(table.schema().table()));
        }
    }

    private static Set<String> tabletIdsOf(TableHandle table) throws IOException, InterruptedException {
        return table.tablets().stream().map(Scans::idOf).collect(Collectors.toUnmodifiableSet());
    }
}
