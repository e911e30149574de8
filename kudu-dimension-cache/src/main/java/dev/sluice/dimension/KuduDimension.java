package dev.sluice.dimension;

import dev.sluice.core.PackedRow;
import dev.sluice.core.internal.RowToBean;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.versions.VersionCheck;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/**
 * A Kudu table that is held in memory and refreshed on a timer, for streams to join.
 *
 * <p>No event is joined before the first complete load, and none is lost, reordered or made late by the wait. Each
 * event sees one snapshot, consistent at one Kudu timestamp. A failed refresh keeps the last good snapshot, and fails
 * the job once that is older than the maximum age.
 */
@PublicEvolving
public final class KuduDimension extends Dimension<PackedRow> {
    private static final long serialVersionUID = 1L;

    KuduDimension(Definition definition, @Nullable Layout layout) {
        super(definition, layout, PackedRow.class, new AtomicInteger());
    }

    public static KuduDimensionBuilder of(KuduCluster kudu, String table) {
        VersionCheck.run();
        return new KuduDimensionBuilder(kudu, table);
    }

    /** Returns this dimension with each row as a new POJO or record, as {@link PackedRow#as} makes it. */
    public <D> Dimension<D> as(Class<D> type) {
        RowToBean.checkConstructible(type);
        if (layout != null) {
            RowToBean.checkFits(type, layout.schema());
        }
        return new Dimension<>(definition, layout, type, joins);
    }
}
