package dev.sluice.cdc;

import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A provider of one table, {@code t}, that a test can alter under a job in this JVM. It counts what it is asked. */
record ChangingSchemas(UUID id) implements SchemaProvider {
    static final String DOWN = "down";
    private static final Map<UUID, String> COLUMNS = new ConcurrentHashMap<>();
    private static final Map<UUID, AtomicInteger> LOOKUPS = new ConcurrentHashMap<>();

    ChangingSchemas(String columns) {
        this(UUID.randomUUID());
        LOOKUPS.put(id, new AtomicInteger());
        alter(columns);
    }

    void alter(String columns) {
        COLUMNS.put(id, columns);
    }

    int lookups() {
        return LOOKUPS.get(id).get();
    }

    @Override
    public TableSchema schemaOf(String table) {
        LOOKUPS.get(id).incrementAndGet();
        if (COLUMNS.get(id).equals(DOWN)) {
            throw new IllegalStateException(DOWN);
        }
        return SchemaProvider.of(TableSchema.parse("t", COLUMNS.get(id))).schemaOf(table);
    }
}
