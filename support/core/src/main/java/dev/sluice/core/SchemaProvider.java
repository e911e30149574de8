package dev.sluice.core;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.io.Serializable;
import java.util.Arrays;

/** Tells a table's current columns. It is asked when a job is built, and again only when a feed outgrows the answer. */
@FunctionalInterface
public interface SchemaProvider extends Serializable {
    /**
     * Returns the table's schema.
     *
     * @throws IllegalArgumentException if there is no such table; any other exception means the answer is unknown
     */
    TableSchema schemaOf(String table);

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
