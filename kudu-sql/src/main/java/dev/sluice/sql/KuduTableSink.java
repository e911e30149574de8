package dev.sluice.sql;

import dev.sluice.sink.KuduSink;
import dev.sluice.sink.KuduSinkBuilder;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Passes a statement's changelog to {@link KuduSink}. */
final class KuduTableSink implements DynamicTableSink {
    private final DeclaredTable table;
    private final ResolvedSchema ddl;
    private final @Nullable OperationColumn operation;
    private final ReadableConfig options;
    private final ReadableConfig session;
    /** The kinds of row that the statement gives. Flink does not tell them when it runs a compiled plan. */
    private @Nullable ChangelogMode offered;

    KuduTableSink(
            DeclaredTable table,
            ResolvedSchema ddl,
            @Nullable OperationColumn operation,
            ReadableConfig options,
            ReadableConfig session) {
        this.table = table;
        this.ddl = ddl;
        this.operation = operation;
        this.options = options;
        this.session = session;
    }

    /** Without a declared key the planner cannot tell that a key changed, so the sink needs each old row. */
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode kinds) {
        // Only the first call tells the statement's kinds. Flink 2.2 later asks what the sink would do with every kind.
        if (offered == null) {
            offered = kinds;
        }
        if (operation != null || kinds.containsOnly(RowKind.INSERT)) {
            return ChangelogMode.insertOnly();
        }
        return table.primaryKey().isEmpty() ? kinds : ChangelogMode.upsert();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        List<String> written = writtenColumns(context);
        // Flink names no kinds in a batch job, whose rows are all inserts. A compiled plan may give any kind.
        boolean insertOnly = context.isBounded() || (offered != null && offered.containsOnly(RowKind.INSERT));
        // The provider declares no parallelism, since the planner would then put a round-robin
        // hop before the shuffle by key.
        return (DataStreamSinkProvider) (provider, rows) -> write(new SinkInput(rows), written, insertOnly, provider);
    }

    @SuppressWarnings("deprecation") // Flink 1.20 lacks the successor of getTargetColumns.
    private List<String> writtenColumns(Context context) {
        List<String> stored = table.type().getFieldNames();
        // Flink's positions count computed and metadata columns, which the rows do not have.
        return context.getTargetColumns()
                .filter(targets -> targets.length > 0)
                .map(targets -> Arrays.stream(targets)
                        .map(path -> ddl.getColumnNames().get(path[0]))
                        .filter(stored::contains)
                        .toList())
                .orElse(stored);
    }

    private DataStreamSink<RowData> write(
            SinkInput input, List<String> written, boolean insertOnly, ProviderContext provider) {
        boolean retracts = operation != null || !insertOnly;
        String refusalOfChanges = retracts ? check(input, written) : null;
        RowType type = SqlTypes.rowType(ddl.toPhysicalRowDataType());
        RowDataChangelog fields = new RowDataChangelog(
                type,
                written,
                new RowDataChangelog.Kinds(
                        operation,
                        retracts,
                        operation == null && (input.isMaterialized() || !input.copiesRows()),
                        refusalOfChanges));
        DataStreamSink<RowData> sink = (retracts ? withNullCheckThatAllowsDeletes(input, type, fields) : input.rows())
                .sinkTo(configured(KuduSink.forChangelog(table.kudu(), table.name(), fields))
                        .build())
                .name("Kudu " + table.name());
        options.getOptional(FactoryUtil.SINK_PARALLELISM).ifPresent(sink::setParallelism);
        // The versions are state, and Flink then insists on a uid.
        provider.generateUid("kudu-sink")
                .or(() -> options.getOptional(KuduOptions.VERSION_COLUMN)
                        .map(column -> "kudu-sink-" + table.name() + written))
                .ifPresent(sink::uid);
        return sink;
    }

    /**
     * Refuses a plan that would write changing rows wrongly. A compiled plan may hold inserts alone, which it writes
     * rightly, so its refusal is returned instead and waits for the first row that changes.
     */
    private @Nullable String check(SinkInput input, List<String> written) {
        PlanChecks checks = new PlanChecks(table, options, session);
        if (operation != null) {
            checks.checkOperations(input);
            return null;
        }
        try {
            checks.checkChangelog(input, written);
            return null;
        } catch (ValidationException refusal) {
            if (offered != null || input.isNormalized() || input.isMaterialized() || input.keepsLookups()) {
                throw refusal;
            }
            return refusal.getMessage();
        }
    }

    /**
     * Replaces Flink's NOT NULL check, which would refuse a delete that holds only its key. Flink's check has to stay
     * if it also trims and pads text.
     */
    private DataStream<RowData> withNullCheckThatAllowsDeletes(SinkInput input, RowType type, RowDataChangelog fields) {
        NotNullCheck check = new NotNullCheck(
                type,
                table.primaryKey(),
                fields,
                session.get(ExecutionConfigOptions.TABLE_EXEC_SINK_NOT_NULL_ENFORCER));
        return check.differsFromFlinks()
                        && session.get(ExecutionConfigOptions.TABLE_EXEC_SINK_TYPE_LENGTH_ENFORCER)
                                == ExecutionConfigOptions.TypeLengthEnforcer.IGNORE
                ? input.checkedBy(check)
                : input.rows();
    }

    private KuduSinkBuilder<RowData> configured(KuduSinkBuilder<RowData> sink) {
        if (KuduOptions.asksToCreate(options) && !table.primaryKey().isEmpty()) {
            sink.createIfAbsent(KuduOptions.newTable(table, options));
        }
        return sink.configure(KuduOptions.SINK.forBuilderFromSql(options));
    }

    @Override
    public DynamicTableSink copy() {
        KuduTableSink copy = new KuduTableSink(table, ddl, operation, options, session);
        copy.offered = offered;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Kudu " + table.name();
    }
}
