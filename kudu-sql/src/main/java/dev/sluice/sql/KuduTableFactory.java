package dev.sluice.sql;

import com.google.common.collect.Sets;
import dev.sluice.core.options.Options;
import dev.sluice.source.KuduSourceOptions;
import java.util.List;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;

/** The connector {@code kudu}. Flink finds it as a service. */
@Internal
public final class KuduTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    @Override
    public String factoryIdentifier() {
        return KuduOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(KuduOptions.MASTERS);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Sets.difference(KuduOptions.ALL, requiredOptions());
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        ReadableConfig options = optionsOf(context);
        KuduOptions.refuseIf(
                options.getOptional(KuduOptions.OPERATION_COLUMN).isPresent(),
                "A table with '%s' can only be written; read Kudu's table through the catalog, or another DDL"
                        .formatted(KuduOptions.OPERATION_COLUMN.key()));
        DeclaredTable table = tableOf(context, options, SqlTypes.rowType(context.getPhysicalRowDataType()));
        boolean batch = context.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH;
        return new KuduTableSource(
                new Query(
                        table.kudu(),
                        table.checkedSchema(true),
                        table.type(),
                        List.of(),
                        Options.get(KuduOptions.SCAN.forBuilder(options), KuduSourceOptions.LOCALITY)),
                options,
                batch);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        ReadableConfig options = optionsOf(context);
        RowType type = SqlTypes.rowType(context.getPhysicalRowDataType());
        OperationColumn operation = options.getOptional(KuduOptions.OPERATION_COLUMN)
                .map(name -> OperationColumn.of(type, KuduOptions.OPERATION_COLUMN.key(), name))
                .orElse(null);
        DeclaredTable table = tableOf(context, options, operation == null ? type : operation.removedFrom(type));
        if (!KuduOptions.asksToCreate(options) || table.exists()) {
            table.checkedSchema(false);
        }
        return new KuduTableSink(
                table, context.getCatalogTable().getResolvedSchema(), operation, options, context.getConfiguration());
    }

    private ReadableConfig optionsOf(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        helper.validate();
        KuduOptions.refuseUnsafe(helper.getOptions());
        return helper.getOptions();
    }

    private static DeclaredTable tableOf(Context context, ReadableConfig options, RowType type) {
        return new DeclaredTable(
                KuduOptions.cluster(options),
                options.getOptional(KuduOptions.TABLE)
                        .orElse(context.getObjectIdentifier().getObjectName()),
                type,
                SqlTypes.primaryKey(context.getCatalogTable().getResolvedSchema()));
    }
}
