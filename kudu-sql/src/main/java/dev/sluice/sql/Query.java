package dev.sluice.sql;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.table.types.logical.RowType;
import org.apache.kudu.client.ReplicaSelection;

/** What a statement reads from a table, once the planner has pushed its projection and filters down. */
record Query(KuduCluster kudu, TableSchema table, RowType type, List<KuduFilter> filters, ReplicaSelection replicas)
        implements Serializable {
    Query selecting(RowType projected) {
        return new Query(kudu, table, projected, filters, replicas);
    }

    Query where(List<KuduFilter> more) {
        return new Query(kudu, table, type, ImmutableList.copyOf(Iterables.concat(filters, more)), replicas);
    }

    /** Returns the columns to fetch. A count asks for none, but a packed row needs at least one. */
    TableSchema fetched() {
        return table.project(type.getFieldCount() == 0 ? table.keyNames().subList(0, 1) : type.getFieldNames());
    }
}
