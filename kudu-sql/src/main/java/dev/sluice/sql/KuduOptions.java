package dev.sluice.sql;

import com.google.common.collect.ImmutableSet;
import dev.sluice.core.Operation;
import dev.sluice.core.internal.Parsers;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.kudu.client.ReplicaSelection;
import org.apache.kudu.client.SessionConfiguration;

/** The options of a Kudu table or catalog. Where the official connector has its own name for one, that works too. */
final class KuduOptions {
    static final String IDENTIFIER = "kudu";

    static final ConfigOption<String> MASTERS = text("kudu.master").withFallbackKeys("masters", "kudu.masters");
    static final ConfigOption<Duration> TIMEOUT = duration("kudu.timeout").withFallbackKeys("sink.operation-timeout");
    static final ConfigOption<String> PRINCIPAL = text("kudu.kerberos.principal");
    static final ConfigOption<String> KEYTAB = text("kudu.kerberos.keytab");
    static final ConfigOption<String> TABLE = text("kudu.table").withFallbackKeys("table-name");

    static final ConfigOption<String> HASH_COLUMNS = text("hash-columns");
    static final ConfigOption<Integer> HASH_PARTITIONS = count("hash-partitions");
    static final ConfigOption<Integer> REPLICAS = count("replicas");

    static final ConfigOption<Operation> OPERATION =
            ConfigOptions.key("kudu.operation").enumType(Operation.class).defaultValue(Operation.UPSERT);
    static final ConfigOption<String> OPERATION_COLUMN = text("sink.operation-column");
    static final ConfigOption<Boolean> ALLOW_FILTERS = flag("sink.allow-filters");
    static final ConfigOption<Boolean> KEEP_UNREAD_ROWS = flag("sink.keep-unread-rows");
    static final ConfigOption<Boolean> CUT_FRACTIONS = flag("sink.cut-fractions");
    static final ConfigOption<Integer> BATCH_ROWS = count("sink.max-buffer-size");
    static final ConfigOption<Duration> FLUSH_INTERVAL = duration("sink.flush-interval");
    static final ConfigOption<Duration> RETRY_FOR = duration("sink.retry-for");
    static final ConfigOption<String> VERSION_COLUMN = text("sink.version-column");
    static final ConfigOption<String> DEAD_LETTERS = text("sink.dead-letters.folder");
    static final ConfigOption<SessionConfiguration.FlushMode> FLUSH_MODE = ConfigOptions.key("sink.flush-mode")
            .enumType(SessionConfiguration.FlushMode.class)
            .noDefaultValue();

    static final ConfigOption<ReplicaSelection> LOCALITY = ConfigOptions.key("kudu.scan.locality")
            .enumType(ReplicaSelection.class)
            .defaultValue(ReplicaSelection.LEADER_ONLY);
    static final ConfigOption<Integer> ROW_SIZE = count("scan.row-size");

    static final ConfigOption<Boolean> INCREMENTAL = flag("lookup.full-cache.incremental");
    static final ConfigOption<Duration> MAX_AGE = duration("lookup.full-cache.max-age");
    static final ConfigOption<Duration> FIRST_LOAD_TIMEOUT = duration("lookup.full-cache.first-load-timeout");
    static final ConfigOption<MemorySize> MAX_BYTES =
            ConfigOptions.key("lookup.full-cache.max-bytes").memoryType().noDefaultValue();

    static final Set<ConfigOption<?>> CONNECTION = Set.of(MASTERS, TIMEOUT, PRINCIPAL, KEYTAB);
    static final Set<ConfigOption<?>> CREATION = Set.of(HASH_COLUMNS, HASH_PARTITIONS, REPLICAS);
    static final Set<ConfigOption<?>> ALL = ImmutableSet.<ConfigOption<?>>builder()
            .addAll(CONNECTION)
            .addAll(CREATION)
            .add(
                    TABLE,
                    OPERATION,
                    OPERATION_COLUMN,
                    ALLOW_FILTERS,
                    KEEP_UNREAD_ROWS,
                    CUT_FRACTIONS,
                    BATCH_ROWS,
                    FLUSH_INTERVAL,
                    RETRY_FOR,
                    VERSION_COLUMN,
                    DEAD_LETTERS,
                    FLUSH_MODE,
                    LOCALITY,
                    ROW_SIZE)
            .add(
                    FactoryUtil.SINK_PARALLELISM,
                    FactoryUtil.SOURCE_PARALLELISM,
                    flag("sink.ignore-not-found"),
                    flag("sink.ignore-duplicate"))
            .add(
                    INCREMENTAL,
                    MAX_AGE,
                    FIRST_LOAD_TIMEOUT,
                    MAX_BYTES,
                    LookupOptions.CACHE_TYPE,
                    LookupOptions.MAX_RETRIES,
                    LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL)
            .add(
                    LookupOptions.PARTIAL_CACHE_MAX_ROWS,
                    LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
                    LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
                    LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY)
            .build();

    private KuduOptions() {}

    static KuduCluster cluster(ReadableConfig options) {
        KuduCluster plain = KuduCluster.at(options.get(MASTERS));
        KuduCluster kudu = options.getOptional(TIMEOUT).map(plain::withTimeout).orElse(plain);
        refuseIf(
                options.getOptional(PRINCIPAL).isPresent()
                        != options.getOptional(KEYTAB).isPresent(),
                "Set both '%s' and '%s', or neither".formatted(PRINCIPAL.key(), KEYTAB.key()));
        return options.getOptional(KEYTAB)
                .map(keytab -> kudu.withKeytab(options.get(PRINCIPAL), keytab))
                .orElse(kudu);
    }

    static void refuseUnsafe(ReadableConfig options) {
        refuseIf(
                options.get(FLUSH_MODE) == SessionConfiguration.FlushMode.AUTO_FLUSH_BACKGROUND,
                "'sink.flush-mode' = 'AUTO_FLUSH_BACKGROUND' lets one batch overtake another, which leaves stale rows; remove the option, since the sink batches in order by itself");
        refuseIf(
                options.getOptional(ROW_SIZE).orElse(0) > 0,
                "'scan.row-size' = '%s' would leave out each tablet's later rows without a word; remove the option, and use LIMIT"
                        .formatted(options.get(ROW_SIZE)));
    }

    static boolean asksToCreate(ReadableConfig options) {
        return CREATION.stream().anyMatch(option -> options.getOptional(option).isPresent());
    }

    static NewTable newTable(DeclaredTable table, ReadableConfig options) {
        refuseIf(
                table.primaryKey().isEmpty(),
                "Kudu cannot create table '%s' without a key; declare a PRIMARY KEY".formatted(table.name()));
        // Kudu sorts by the key's columns in the order in which the table has them.
        List<String> keyFirst = Stream.concat(table.primaryKey().stream(), table.type().getFieldNames().stream())
                .distinct()
                .toList();
        NewTable created = NewTable.of(table.schema().project(keyFirst))
                .hashPartitions(
                        options.getOptional(HASH_PARTITIONS).orElse(NewTable.DEFAULT_BUCKETS),
                        Parsers.array(options.getOptional(HASH_COLUMNS).orElse("")));
        options.getOptional(REPLICAS).ifPresent(created::replicas);
        return created;
    }

    static void refuseIf(boolean wrong, String message) {
        if (wrong) {
            throw new ValidationException(message);
        }
    }

    static ConfigOption<String> text(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }

    private static ConfigOption<Integer> count(String key) {
        return ConfigOptions.key(key).intType().noDefaultValue();
    }

    static ConfigOption<Duration> duration(String key) {
        return ConfigOptions.key(key).durationType().noDefaultValue();
    }

    private static ConfigOption<Boolean> flag(String key) {
        return ConfigOptions.key(key).booleanType().defaultValue(false);
    }
}
