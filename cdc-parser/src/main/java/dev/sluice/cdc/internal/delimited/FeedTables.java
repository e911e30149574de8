package dev.sluice.cdc.internal.delimited;

import dev.sluice.cdc.internal.TableResolver;
import dev.sluice.core.BadInputException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the table's name from each line, and keeps a {@link FeedTable} for each target. Not thread-safe. */
final class FeedTables {
    private final DelimitedFormat format;
    private final TableResolver resolver;
    private final KnownColumns knownColumns;
    private final int tableField;
    private final int schemaField;
    private final Map<String, FeedTable> byTarget = new HashMap<>();

    FeedTables(DelimitedFormat format, TableResolver resolver, KnownColumns knownColumns) {
        this.format = format;
        this.resolver = resolver;
        this.knownColumns = knownColumns;
        tableField = format.layout().indexOf(LineLayout.Role.TABLE);
        schemaField = format.layout().indexOf(LineLayout.Role.SCHEMA);
    }

    /** Returns the line's table, or null if it is filtered out. */
    @Nullable
    FeedTable of(LineScanner line) {
        return of(line, tableField, schemaField);
    }

    /**
     * Like {@link #of(LineScanner)}, for a line that has the names in these fields. -1 stands for a name that it lacks.
     */
    @Nullable
    FeedTable of(LineScanner line, int tableField, int schemaField) {
        if (tableField < 0) {
            return open(resolver.onlyTarget());
        }
        if (line.fields() <= Math.max(tableField, schemaField)) {
            throw new BadInputException("the line has only %d fields and ends before its table's name%s"
                    .formatted(line.fields(), Hints.forLine(line, format)));
        }
        String target = resolver.targetOf(
                schemaField < 0 ? null : line.text(schemaField).strip(),
                line.text(tableField).strip());
        return target == null ? null : open(target);
    }

    private FeedTable open(String target) {
        FeedTable table = byTarget.get(target);
        if (table == null) {
            try {
                table = new FeedTable(format, target, resolver, knownColumns);
            } catch (IllegalArgumentException unfit) {
                throw new BadInputException(String.valueOf(unfit.getMessage()), unfit);
            }
            byTarget.put(target, table);
        }
        return table;
    }
}
