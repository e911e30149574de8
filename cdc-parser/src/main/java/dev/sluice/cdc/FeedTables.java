package dev.sluice.cdc;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.BadInputException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the table of each line, and remembers the ones it has met. Not thread-safe. */
final class FeedTables {
    /** Bounds the memory that lines with ever new, filtered-out names can take. */
    private static final int MAX_REMEMBERED_SOURCES = 100_000;

    private final CdcParser parser;
    final SchemaLookups lookups;
    final KnownColumns knownColumns;
    private final int tableField;
    private final int schemaField;
    private final Map<String, Optional<FeedTable>> bySource = new HashMap<>();
    private final Map<String, FeedTable> byTarget = new HashMap<>();
    private final Map<String, String> unmappedSources = new HashMap<>();
    private @Nullable FeedTable only;

    FeedTables(CdcParser parser) {
        this.parser = parser;
        lookups = new SchemaLookups(parser.tables.schemas());
        knownColumns = new KnownColumns(parser);
        tableField = parser.layout.indexOf(LineLayout.Role.TABLE);
        schemaField = parser.layout.indexOf(LineLayout.Role.SCHEMA);
    }

    /** Returns the line's table, or null if it is filtered out. */
    @Nullable
    FeedTable of(LineScanner line) {
        return of(line, tableField, schemaField);
    }

    /** Like {@link #of(LineScanner)}, for a line that has the names in these fields, or -1. */
    @Nullable
    FeedTable of(LineScanner line, int tableField, int schemaField) {
        if (tableField < 0) {
            if (only == null) {
                only = open(requireNonNull(parser.tables.onlyTable()));
            }
            return only;
        }
        if (line.fields() <= Math.max(tableField, schemaField)) {
            throw new BadInputException("the line has only %d fields and ends before its table's name%s"
                    .formatted(line.fields(), Hints.forLine(line, parser)));
        }
        String bare = line.text(tableField).strip();
        String qualified = schemaField < 0 ? bare : line.text(schemaField).strip() + "." + bare;
        if (bySource.size() > MAX_REMEMBERED_SOURCES) {
            bySource.clear();
        }
        return bySource.computeIfAbsent(
                        qualified,
                        key -> parser.tables.includes(qualified, bare)
                                ? Optional.of(resolve(qualified, bare))
                                : Optional.empty())
                .orElse(null);
    }

    private FeedTable resolve(String qualified, String bare) {
        String mapped = parser.tables.mappedName(qualified, bare);
        if (mapped != null) {
            return open(mapped);
        }
        String name = parser.tables.defaultName(qualified, bare);
        FeedTable table;
        try {
            table = open(name);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(
                    "the line is for table %s, which is unknown; map it or filter it out. %s"
                            .formatted(BadInputException.quote(qualified), e.getMessage()),
                    e);
        }
        String other = unmappedSources.putIfAbsent(name, qualified);
        if (other != null && !other.equals(qualified)) {
            throw new BadInputException("'%s' and '%s' would both go to table '%s'; map them, or filter one out"
                    .formatted(other, qualified, name));
        }
        return table;
    }

    private FeedTable open(String name) {
        return byTarget.computeIfAbsent(name, key -> new FeedTable(parser, name, lookups, knownColumns));
    }
}
