package dev.sluice.cdc.internal;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.time.Duration;
import java.util.function.Supplier;

/** Remembers a provider's answers for a moment, misses included, so that a run of bad lines does not ask for each line. */
final class SchemaLookups {
    /** The lifetime is short, because a line that arrives within it is checked against the table as it was. */
    private static final Duration LIFETIME = Duration.ofMillis(250);

    private static final int MAX_ANSWERS = 10_000;

    private final SchemaProvider.Session session;
    private final Cache<String, Supplier<TableSchema>> answers = CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .expireAfterWrite(LIFETIME)
            .maximumSize(MAX_ANSWERS)
            .build();

    SchemaLookups(SchemaProvider provider) {
        session = provider.openSession();
    }

    /** Has the contract of {@link SchemaProvider#schemaOf}. */
    TableSchema schemaOf(String table) {
        Supplier<TableSchema> answer = answers.getIfPresent(table);
        if (answer == null) {
            answer = ask(table);
            answers.put(table, answer);
        }
        return answer.get();
    }

    private Supplier<TableSchema> ask(String table) {
        try {
            TableSchema schema = session.schemaOf(table);
            return () -> schema;
        } catch (IllegalArgumentException unknown) {
            return () -> {
                throw unknown;
            };
        }
    }

    /** Closes the provider's connection until it is needed again. Any thread may call it. */
    void disconnect() {
        session.close();
    }
}
