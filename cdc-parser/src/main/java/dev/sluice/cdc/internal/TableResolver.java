package dev.sluice.cdc.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.core.BadInputException;
import dev.sluice.core.TableSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Maps a feed's source tables to target tables and their schemas, through one client. It remembers hits and misses. Not
 * thread-safe.
 */
public final class TableResolver {
    /** Bounds the memory that input with endlessly many filtered-out table names can take. */
    private static final int MAX_REMEMBERED_SOURCES = 100_000;

    private final TableRules rules;
    private final SchemaLookups lookups;
    /** The target of each source table, or empty if that source is filtered out. */
    private final Map<String, Optional<String>> targetsBySource = new HashMap<>();
    /** For each target that no mapping names, the one source that may write to it. */
    private final Map<String, String> unmappedSources = new HashMap<>();

    public TableResolver(TableRules rules) {
        this.rules = rules;
        lookups = new SchemaLookups(rules.schemas());
    }

    public TableRules rules() {
        return rules;
    }

    /** Returns the target of a feed that names no tables. */
    public String onlyTarget() {
        return requireNonNull(rules.onlyTable());
    }

    /**
     * Returns the target of a source table, or null if that is filtered out.
     *
     * @throws BadInputException if there is no such target, or another source has it
     */
    public @Nullable String targetOf(@Nullable String sourceSchema, String sourceTable) {
        String qualified = sourceSchema == null ? sourceTable : sourceSchema + "." + sourceTable;
        if (targetsBySource.size() > MAX_REMEMBERED_SOURCES) {
            targetsBySource.clear();
        }
        return targetsBySource
                .computeIfAbsent(
                        qualified,
                        key -> rules.includes(qualified, sourceTable)
                                ? Optional.of(resolve(qualified, sourceTable))
                                : Optional.empty())
                .orElse(null);
    }

    private String resolve(String qualified, String bare) {
        String mapped = rules.mappedName(qualified, bare);
        if (mapped != null) {
            return mapped;
        }
        String target = rules.defaultName(qualified, bare);
        try {
            schemaOf(target);
        } catch (IllegalArgumentException e) {
            throw new BadInputException(
                    "the line is for table %s, which is unknown; map it or filter it out. %s"
                            .formatted(BadInputException.quote(qualified), e.getMessage()),
                    e);
        }
        String other = unmappedSources.putIfAbsent(target, qualified);
        if (other != null && !other.equals(qualified)) {
            throw new BadInputException("'%s' and '%s' would both go to table '%s'; map them, or filter one out"
                    .formatted(other, qualified, target));
        }
        return target;
    }

    /**
     * Returns a target's schema as it was when the job was built, or as it is now if the job did not know the table
     * then.
     */
    public TableSchema schemaOf(String target) {
        return requireNonNullElseGet(rules.pinned().get(target), () -> currentSchemaOf(target));
    }

    /** Returns a target's schema as it was a moment ago at most. */
    public TableSchema currentSchemaOf(String target) {
        return lookups.schemaOf(target);
    }

    /** Closes the client until it is needed again. Any thread may call it. */
    public void disconnect() {
        lookups.disconnect();
    }
}
