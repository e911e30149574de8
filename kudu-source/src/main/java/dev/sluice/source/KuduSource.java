package dev.sluice.source;

import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.RowToBean;
import dev.sluice.core.options.Options;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.versions.VersionCheck;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.kudu.client.ReplicaSelection;

/**
 * A bounded scan of a Kudu table, in parallel by tablet. It reads one consistent snapshot, taken when the job first
 * starts, and emits each row exactly once through any restore, for as long as Kudu keeps the table's history (7 days by
 * default). A restore finishes the scan that was begun, even if the job now names another table or filter.
 */
@PublicEvolving
public final class KuduSource<T> implements Source<T, TabletSplit, List<TabletSplit>>, ResultTypeQueryable<T> {
    private static final long serialVersionUID = 1L;

    /** Makes the record that the source emits for a row. */
    @FunctionalInterface
    public interface Converter<T> extends Serializable {
        T convert(PackedRow row);
    }

    private final ScanPlan plan;
    private final Converter<T> converter;
    private final TypeInformation<T> type;

    private KuduSource(ScanPlan plan, Converter<T> converter, TypeInformation<T> type) {
        this.plan = plan;
        this.converter = converter;
        this.type = type;
    }

    public static Builder of(KuduCluster kudu, String table) {
        VersionCheck.run();
        return new Builder(kudu, () -> kudu.schemas().schemaOf(table));
    }

    /** Like {@link #of(KuduCluster, String)}, for a caller that has just read the table's schema. Building then needs no connection. */
    public static Builder of(KuduCluster kudu, TableSchema table) {
        VersionCheck.run();
        return new Builder(kudu, () -> table);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.BOUNDED;
    }

    @Override
    public SourceReader<T, TabletSplit> createReader(SourceReaderContext context) {
        return new TabletReader<>(plan, converter, context);
    }

    @Override
    public SplitEnumerator<TabletSplit, List<TabletSplit>> createEnumerator(
            SplitEnumeratorContext<TabletSplit> context) {
        return new TabletEnumerator(context, plan::splits);
    }

    @Override
    public SplitEnumerator<TabletSplit, List<TabletSplit>> restoreEnumerator(
            SplitEnumeratorContext<TabletSplit> context, List<TabletSplit> unassigned) {
        return new TabletEnumerator(context, () -> unassigned);
    }

    @Override
    public SimpleVersionedSerializer<TabletSplit> getSplitSerializer() {
        return new TabletSplit.Serializer();
    }

    @Override
    public SimpleVersionedSerializer<List<TabletSplit>> getEnumeratorCheckpointSerializer() {
        return new TabletSplit.ListSerializer();
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return type;
    }

    /** Configures a {@link KuduSource}. */
    public static final class Builder {
        private final KuduCluster kudu;
        private final Supplier<TableSchema> table;
        private final List<KuduFilter> filters = new ArrayList<>();
        private List<String> columns = List.of();
        private ReplicaSelection replicas = KuduSourceOptions.LOCALITY.defaultValue();

        private long limit = Long.MAX_VALUE;
        private boolean resumable = true;

        private Builder(KuduCluster kudu, Supplier<TableSchema> table) {
            this.kudu = kudu;
            this.table = table;
        }

        /** Applies the {@link KuduSourceOptions} that are given, and leaves the rest as it is. */
        public Builder configure(ReadableConfig config) {
            Options.applyList(config, KuduSourceOptions.COLUMNS, this::columns);
            Options.apply(config, KuduSourceOptions.LOCALITY, chosen -> replicas = chosen);
            return this;
        }

        /** Reads only these columns, in this order. The default is all. */
        public Builder columns(String... names) {
            columns = List.of(names);
            return this;
        }

        /** Reads only the rows that pass this filter and any others. */
        public Builder where(KuduFilter filter) {
            filters.add(Checks.serializable("The filter", filter));
            return this;
        }

        /** Reads each tablet from its nearest replica instead of its leader. The rows are the same. */
        public Builder closestReplica() {
            replicas = ReplicaSelection.CLOSEST_REPLICA;
            return this;
        }

        /** Reads at most this many rows of each tablet. */
        public Builder limitPerTablet(long rows) {
            limit = Checks.positive("limitPerTablet", rows);
            return this;
        }

        /**
         * Lets Kudu return each tablet's rows unsorted, which is faster. A checkpoint cannot say how far such a scan
         * has come, so a job that takes one fails.
         */
        public Builder forBatchMode() {
            resumable = false;
            return this;
        }

        /** Checks the columns and filters against the table, and returns a source of its rows. */
        public KuduSource<PackedRow> build() {
            ScanPlan plan = plan();
            return new KuduSource<>(plan, row -> row, SluiceTypes.rows(plan.columns()));
        }

        /** Like {@link #build()}, but emits each row as a POJO or record; see {@link PackedRow#as}. */
        public <T> KuduSource<T> build(Class<T> type) {
            ScanPlan plan = plan();
            RowToBean.checkFits(type, plan.columns());
            return new KuduSource<>(plan, row -> row.as(type), TypeInformation.of(type));
        }

        /** Like {@link #build()}, but emits what the converter makes of each row. */
        public <T> KuduSource<T> build(Converter<T> converter, TypeInformation<T> type) {
            return new KuduSource<>(plan(), Checks.serializable("The converter", converter), type);
        }

        private ScanPlan plan() {
            TableSchema whole = table.get();
            filters.forEach(filter -> filter.toTest(whole));
            return new ScanPlan(
                    kudu,
                    columns.isEmpty() ? whole : whole.project(columns),
                    List.copyOf(filters),
                    replicas,
                    limit,
                    resumable);
        }
    }
}
