package dev.sluice.bench;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.PackedRow;
import dev.sluice.dimension.DimensionCache;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.apache.flink.connector.kudu.connector.KuduTableInfo;
import org.apache.flink.connector.kudu.connector.converter.RowResultRowDataConverter;
import org.apache.flink.connector.kudu.connector.reader.KuduInputSplit;
import org.apache.flink.connector.kudu.connector.reader.KuduReaderConfig;
import org.apache.flink.connector.kudu.format.KuduRowDataInputFormat;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.metrics.groups.InternalCacheMetricGroup;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.connector.source.lookup.cache.LookupCache;
import org.apache.flink.table.connector.source.lookup.cache.trigger.PeriodicCacheReloadTrigger;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.functions.table.lookup.fullcache.LookupFullCache;
import org.apache.flink.table.runtime.functions.table.lookup.fullcache.inputformat.InputFormatCacheLoader;
import org.apache.flink.table.runtime.generated.GeneratedProjection;
import org.apache.flink.table.runtime.keyselector.GenericRowDataKeySelector;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.VarCharType;

/** Loads each contender's cache. Each then finds a key's row, and reads its name as a {@code String} and its level. */
final class Lookups {
    private static final String KEY_PROJECTION = """
            public class KeyProjection implements org.apache.flink.table.runtime.generated.Projection {
              public KeyProjection(Object[] references) {}
              public org.apache.flink.table.data.RowData apply(org.apache.flink.table.data.RowData row) {
                return org.apache.flink.table.data.GenericRowData.of(new Object[] {%s});
              }
            }""";

    /** A loaded cache. */
    interface Loaded extends ToLongFunction<Object>, AutoCloseable {
        @Override
        default void close() throws Exception {}
    }

    private Lookups() {}

    static Loaded load(String contender, String masters, String table, CacheData data) throws Exception {
        return switch (contender) {
            case "sluice" ->
                sluice(KuduDimension.of(KuduCluster.at(masters), table).build());
            case "flink-partial" -> partial(masters, table);
            case "flink-full" -> full(masters, table, data);
            default -> hashMap(masters, table);
        };
    }

    static Loaded sluice(KuduDimension dimension) throws InterruptedException {
        DimensionCache<PackedRow> cache = dimension.open(new UnregisteredMetricsGroup());
        return new Loaded() {
            @Override
            public long applyAsLong(Object key) {
                PackedRow row = requireNonNull(cache.get(key));
                return requireNonNull(row.getString(CacheData.NAME)).length() + row.getLong(CacheData.LEVEL);
            }

            @Override
            public void close() {
                cache.close();
            }
        };
    }

    /** Filled with the rows that the connector's lookups would return, but by a scan, since those manage 500 a second. */
    private static Loaded partial(String masters, String table) throws IOException {
        LookupCache cache =
                DefaultLookupCache.newBuilder().maximumSize(Integer.MAX_VALUE).build();
        cache.open(new InternalCacheMetricGroup(new UnregisteredMetricsGroup(), "cache"));
        forEachRow(masters, table, row -> cache.put(GenericRowData.of(row.getField(0)), new ArrayList<>(List.of(row))));
        return reading(cache);
    }

    private static Loaded full(String masters, String table, CacheData data) {
        LogicalType text = VarCharType.STRING_TYPE;
        LogicalType key = data.textKeys() ? text : new BigIntType();
        GenericRowDataKeySelector keys = new GenericRowDataKeySelector(
                InternalTypeInfo.ofFields(key),
                new RowDataSerializer(key),
                new GeneratedProjection(
                        "KeyProjection",
                        KEY_PROJECTION.formatted(data.textKeys() ? "row.getString(0)" : "Long.valueOf(row.getLong(0))"),
                        new Object[0]));
        RowDataSerializer rows = new RowDataSerializer(
                key, text, new IntType(), text, text, new DoubleType(), new BigIntType(), new BooleanType());
        LookupFullCache cache = new LookupFullCache(
                new InputFormatCacheLoader(format(masters, table), keys, rows),
                new PeriodicCacheReloadTrigger(
                        Duration.ofHours(1), PeriodicCacheReloadTrigger.ScheduleMode.FIXED_DELAY));
        cache.setUserCodeClassLoader(Lookups.class.getClassLoader());
        cache.open(new InternalCacheMetricGroup(new UnregisteredMetricsGroup(), "cache"));
        return reading(cache);
    }

    private static Loaded reading(LookupCache cache) {
        return new Loaded() {
            @Override
            public long applyAsLong(Object key) {
                RowData row = requireNonNull(cache.getIfPresent(
                                GenericRowData.of(key instanceof String text ? StringData.fromString(text) : key)))
                        .iterator()
                        .next();
                return row.getString(CacheData.NAME).toString().length() + (long) row.getInt(CacheData.LEVEL);
            }

            @Override
            public void close() throws Exception {
                cache.close();
            }
        };
    }

    private record User(String name, int level, String email, String city, double score, long visits, boolean active) {}

    private static Loaded hashMap(String masters, String table) throws IOException {
        Map<Object, User> users = new HashMap<>();
        forEachRow(
                masters,
                table,
                row -> users.put(
                        row.getField(0) instanceof StringData text ? text.toString() : row.getField(0),
                        new User(
                                row.getString(1).toString(),
                                row.getInt(2),
                                row.getString(3).toString(),
                                row.getString(4).toString(),
                                row.getDouble(5),
                                row.getLong(6),
                                row.getBoolean(7))));
        return key -> {
            User user = requireNonNull(users.get(key));
            return user.name().length() + (long) user.level();
        };
    }

    private static void forEachRow(String masters, String table, Consumer<GenericRowData> action) throws IOException {
        for (KuduInputSplit split : format(masters, table).createInputSplits(1)) {
            KuduRowDataInputFormat format = format(masters, table);
            format.open(split);
            for (RowData row = format.nextRecord(null); row != null; row = format.nextRecord(null)) {
                action.accept((GenericRowData) row);
            }
            format.close();
        }
    }

    private static KuduRowDataInputFormat format(String masters, String table) {
        return new KuduRowDataInputFormat(
                KuduReaderConfig.Builder.setMasters(masters).build(),
                new RowResultRowDataConverter(),
                KuduTableInfo.forTable(table));
    }
}
