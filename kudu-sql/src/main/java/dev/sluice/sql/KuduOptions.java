package dev.sluice.sql;

import com.google.common.collect.ImmutableSet;
import dev.sluice.core.internal.Parsers;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.RenamedOptions;
import dev.sluice.dimension.DimensionOptions;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduClusterOptions;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSinkOptions;
import dev.sluice.source.KuduSourceOptions;
import dev.sluice.versions.VersionCheck;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.kudu.client.SessionConfiguration;

/** The options of a Kudu table or catalog. Where the official connector has its own name for one, that works too. */
final class KuduOptions {
    static final String IDENTIFIER = "kudu";

    static {
        VersionCheck.run();
    }

    static final List<ConfigOption<?>> DEAD_LETTERS = List.of(DeadLetterOptions.FOLDER, DeadLetterOptions.PER_HOUR);

    /** The SQL names of builders' options, where they are not the usual ones. */
    private static final Map<String, List<String>> SPECIAL_SQL_NAMES = Map.of(
            KuduClusterOptions.MASTERS.key(), List.of("kudu.master", "masters", "kudu.masters"),
            KuduClusterOptions.TIMEOUT.key(), List.of("kudu.timeout", "sink.operation-timeout"),
            KuduSinkOptions.OPERATION.key(), List.of("kudu.operation"),
            KuduSinkOptions.MAX_BATCH_ROWS.key(), List.of("sink.max-buffer-size"),
            DimensionOptions.REFRESH_INTERVAL.key(), List.of(LookupOptions.FULL_CACHE_PERIODIC_RELOAD_INTERVAL.key()));

    static final RenamedOptions CLUSTER = inSql(KuduClusterOptions.ALL, key -> key);

    /** A SQL row has no origin, so there is no check of order for {@code any-order} to turn off. */
    static final RenamedOptions SINK = inSql(
            Stream.of(KuduSinkOptions.FOR_ANY_INPUT, KuduSinkOptions.FOR_FIELDS, DEAD_LETTERS)
                    .flatMap(List::stream)
                    .filter(option -> !option.equals(KuduSinkOptions.ANY_ORDER))
                    .toList(),
            key -> "sink." + key.replace("kudu.", ""));

    static final RenamedOptions SCAN = inSql(List.of(KuduSourceOptions.LOCALITY), key -> key);

    static final RenamedOptions FULL_CACHE =
            inSql(DimensionOptions.FOR_LOADING, key -> key.replace("dimension.", "lookup.full-cache."));

    static final ConfigOption<?> MASTERS = CLUSTER.inPlaceOf(KuduClusterOptions.MASTERS);
    static final ConfigOption<?> VERSION_COLUMN = SINK.inPlaceOf(KuduSinkOptions.VERSION_COLUMN);

    static final ConfigOption<String> TABLE = text("kudu.table").withFallbackKeys("table-name");

    static final ConfigOption<String> HASH_COLUMNS = text("hash-columns");
    static final ConfigOption<Integer> HASH_PARTITIONS = count("hash-partitions");
    static final ConfigOption<Integer> REPLICAS = count("replicas");

    static final ConfigOption<String> OPERATION_COLUMN = text("sink.operation-column");
    static final ConfigOption<Boolean> ALLOW_FILTERS = flag("sink.allow-filters");
    static final ConfigOption<Boolean> KEEP_UNREAD_ROWS = flag("sink.keep-unread-rows");

    static final ConfigOption<SessionConfiguration.FlushMode> FLUSH_MODE = ConfigOptions.key("sink.flush-mode")
            .enumType(SessionConfiguration.FlushMode.class)
            .noDefaultValue();

    static final ConfigOption<Integer> ROW_SIZE = count("scan.row-size");

    static final Set<ConfigOption<?>> CONNECTION = Set.copyOf(CLUSTER.options());
    static final Set<ConfigOption<?>> CREATION = Set.of(HASH_COLUMNS, HASH_PARTITIONS, REPLICAS);
    static final Set<ConfigOption<?>> ALL = ImmutableSet.<ConfigOption<?>>builder()
            .addAll(CONNECTION)
            .addAll(CREATION)
            .addAll(SINK.options())
            .addAll(SCAN.options())
            .addAll(FULL_CACHE.options())
            .add(TABLE, OPERATION_COLUMN, KEEP_UNREAD_ROWS, ALLOW_FILTERS, FLUSH_MODE, ROW_SIZE)
            .add(
                    FactoryUtil.SINK_PARALLELISM,
                    FactoryUtil.SOURCE_PARALLELISM,
                    flag("sink.ignore-not-found"),
                    flag("sink.ignore-duplicate"))
            .add(LookupOptions.CACHE_TYPE, LookupOptions.MAX_RETRIES)
            .add(
                    LookupOptions.PARTIAL_CACHE_MAX_ROWS,
                    LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_ACCESS,
                    LookupOptions.PARTIAL_CACHE_EXPIRE_AFTER_WRITE,
                    LookupOptions.PARTIAL_CACHE_CACHE_MISSING_KEY)
            .build();

    private KuduOptions() {}

    static KuduCluster cluster(ReadableConfig options) {
        return KuduCluster.from(CLUSTER.forBuilderFromSql(options));
    }

    private static RenamedOptions inSql(List<ConfigOption<?>> options, UnaryOperator<String> usualName) {
        return RenamedOptions.of(options, key -> SPECIAL_SQL_NAMES.getOrDefault(key, List.of(usualName.apply(key))));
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
