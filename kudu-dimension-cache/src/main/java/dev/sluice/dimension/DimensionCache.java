package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** A loaded dimension, for one function to read from one thread. Look-ups throw once the dimension has failed for good. */
@PublicEvolving
public final class DimensionCache<D> implements AutoCloseable {
    private final SharedRefreshers.Lease lease;
    private final Lookup<D> lookup;
    private boolean closed;

    DimensionCache(SharedRefreshers.Lease lease, Class<D> rowType, Definition definition, MetricGroup parent)
            throws InterruptedException {
        this.lease = lease;
        try {
            MetricGroup metrics = Lookup.groupFor(definition, parent);
            lease.refresher().reportTo(metrics);
            lookup = new Lookup<>(lease.refresher().awaitFirst(), rowType, metrics);
        } catch (InterruptedException | RuntimeException e) {
            lease.release().run();
            throw e;
        }
    }

    /** Returns the row with this key, or null. It refuses a key that has several. */
    public @Nullable D get(@Nullable Object key) {
        List<PackedRow> rows = rowsOf(key);
        if (rows.size() > 1) {
            throw new IllegalStateException(
                    "The key %s has %d rows; use getAll".formatted(BadInputException.quote(key), rows.size()));
        }
        return rows.isEmpty() ? null : lookup.convert(rows.get(0));
    }

    /** Returns the rows with this key, all from one snapshot. */
    public List<D> getAll(@Nullable Object key) {
        List<PackedRow> rows = rowsOf(key);
        return rows.size() == 1
                ? List.of(lookup.convert(rows.get(0)))
                : rows.stream().map(lookup::convert).toList();
    }

    private List<PackedRow> rowsOf(@Nullable Object key) {
        checkState(!closed, "The cache is closed");
        lease.refresher().checkAgeWhileRefreshing();
        lookup.use(requireNonNull(lease.refresher().current()));
        List<PackedRow> rows = lookup.find(key);
        lookup.count(rows);
        return rows;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            lease.release().run();
        }
    }
}
