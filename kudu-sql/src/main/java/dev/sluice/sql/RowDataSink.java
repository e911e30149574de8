package dev.sluice.sql;

import dev.sluice.kudu.KuduCluster;
import dev.sluice.sink.KuduSink;
import dev.sluice.sink.KuduSinkBuilder;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** The DataStream sink for Flink SQL's own rows. It has the guarantee and the settings of {@link KuduSink}. */
@PublicEvolving
public final class RowDataSink {
    private RowDataSink() {}

    /**
     * Applies rows of this type by their {@link RowKind}, matching fields to columns by name. Other columns keep their
     * value.
     */
    public static KuduSinkBuilder<RowData> forRowData(KuduCluster kudu, String table, RowType type) {
        return KuduSink.forChangelog(kudu, table, new RowDataChangelog(type));
    }
}
