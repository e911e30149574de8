package dev.sluice.core;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.flink.annotation.PublicEvolving;

/**
 * Supplies a table's current schema. It is asked when a job is built, and again by the running job when a feed names
 * another table or has columns that the last answer lacked.
 */
@PublicEvolving
@FunctionalInterface
public interface SchemaProvider extends Serializable {
    /**
     * Returns the table's schema.
     *
     * @throws IllegalArgumentException if there is no such table; any other exception means the answer is unknown
     */
    TableSchema schemaOf(String table);

    /**
     * Returns a session for one reader in a running job. A provider that needs a connection overrides this to keep one.
     */
    default Session openSession() {
        return this::schemaOf;
    }

    /** Answers one reader's questions, which come from one thread at a time. */
    interface Session extends AutoCloseable {
        /** Like {@link SchemaProvider#schemaOf}, but it may wait through an outage. */
        TableSchema schemaOf(String table);

        /** Releases what the session holds, from any thread. A later question may acquire it again. */
        @Override
        default void close() {}
    }

    /** Returns a provider of schemas declared in code. */
    static SchemaProvider of(TableSchema... schemas) {
        ImmutableMap<String, TableSchema> byName = Maps.uniqueIndex(Arrays.asList(schemas), TableSchema::table);
        return table -> {
            TableSchema schema = byName.get(table);
            if (schema == null) {
                throw new IllegalArgumentException("No schema is declared for table '%s'; the declared ones are %s"
                        .formatted(table, byName.keySet()));
            }
            return schema;
        };
    }
}
