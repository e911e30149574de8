package dev.sluice.sql;

import dev.sluice.dimension.KuduDimension;
import dev.sluice.dimension.KuduDimensionBuilder;
import dev.sluice.source.KuduSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsLimitPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupOptions;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.connector.source.lookup.cache.DefaultLookupCache;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kudu.client.ReplicaSelection;

/** A Kudu table as the planner reads it: scanned, or looked up by a join. */
final class KuduTableSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsProjectionPushDown,
                SupportsFilterPushDown,
                SupportsLimitPushDown {
    private final ReadableConfig options;
    private final boolean batch;
    private Query query;
    private long limit = Long.MAX_VALUE;

    KuduTableSource(Query query, ReadableConfig options, boolean batch) {
        this.query = query;
        this.options = options;
        this.batch = batch;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
    }

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType produced) {
        query = query.selecting(SqlTypes.rowType(produced));
    }

    @Override
    public void applyLimit(long rows) {
        limit = Math.max(1, rows);
    }

    /**
     * Pushes down what it can, but leaves every condition for Flink to evaluate too. The planner wrongly merges two
     * lookup joins that differ only in a condition that their source has consumed, and a source is not told whether it
     * will be scanned or looked up.
     */
    @Override
    public SupportsFilterPushDown.Result applyFilters(List<ResolvedExpression> conditions) {
        List<ResolvedExpression> accepted = new ArrayList<>();
        for (ResolvedExpression condition : conditions) {
            new Filters(query.table()).translate(condition).ifPresent(filter -> {
                query = query.where(List.of(filter));
                accepted.add(condition);
            });
        }
        return SupportsFilterPushDown.Result.of(accepted, conditions);
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        KuduSource.Builder scan = KuduSource.of(query.kudu(), query.table())
                .columns(query.fetched().names().toArray(String[]::new))
                .limitPerTablet(limit);
        query.filters().forEach(scan::where);
        if (query.replicas() == ReplicaSelection.CLOSEST_REPLICA) {
            scan.closestReplica();
        }
        if (batch) {
            scan.forBatchMode();
        }
        PackedRowData.Viewer viewer = new PackedRowData.Viewer(query.type());
        return SourceProvider.of(
                scan.<RowData>build(viewer::view, context.createTypeInformation(query.type())),
                options.get(FactoryUtil.SOURCE_PARALLELISM));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        RowType key = new RowType(Arrays.stream(context.getKeys())
                .map(path -> query.type().getFields().get(path[0]))
                .toList());
        key.getFields()
                .forEach(field -> KuduOptions.refuseIf(
                        SqlTypes.hidesDigits(field.getType()),
                        "Column '%s' is declared as %s, so a look-up by it would miss rows with finer times; declare it with precision 6"
                                .formatted(field.getName(), field.getType())));
        return switch (options.get(LookupOptions.CACHE_TYPE)) {
            case NONE -> LookupFunctionProvider.of(new KuduLookup.Direct(query, key));
            case PARTIAL ->
                PartialCachingLookupProvider.of(
                        new KuduLookup.Direct(query, key), DefaultLookupCache.fromConfig(options));
            case FULL -> LookupFunctionProvider.of(new KuduLookup.Cached(query, key, dimension(key)));
        };
    }

    private KuduDimension dimension(RowType key) {
        KuduDimensionBuilder dimension = KuduDimension.of(
                        query.kudu(), query.table().table())
                .keyedBy(key.getFieldNames().toArray(String[]::new))
                .columns(query.fetched().names().toArray(String[]::new));
        query.filters().forEach(dimension::where);
        return dimension
                .configure(KuduOptions.FULL_CACHE.forBuilderFromSql(options))
                .build();
    }

    @Override
    public DynamicTableSource copy() {
        KuduTableSource copy = new KuduTableSource(query, options, batch);
        copy.limit = limit;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Kudu " + query.table().table();
    }
}
