package dev.sluice.dimension;

import static java.util.Objects.requireNonNull;

import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The join of a shared or partitioned dimension, which loads from Kudu on a background thread and keeps nothing in
 * state.
 */
final class LoadingJoinOperator<E, D, O> extends JoinOperator<E, D, O> implements OneInputStreamOperator<E, O> {
    private static final long serialVersionUID = 1L;

    /** The layout by whose key a partitioned join's events are shuffled, or null for a shared join. */
    private final @Nullable Layout shuffledBy;

    private transient SharedRefreshers.@Nullable Lease lease;

    LoadingJoinOperator(JoinPlan<E, D, O> plan, @Nullable Layout shuffledBy) {
        super(plan);
        this.shuffledBy = shuffledBy;
    }

    /**
     * Waits for the first load. Blocking here keeps events and watermarks upstream, in order and under backpressure.
     */
    @Override
    public void open() throws Exception {
        super.open();
        Definition definition = plan.definition();
        if (definition.placement() == Placement.SHARED) {
            lease = SharedRefreshers.acquire(definition, getMetricGroup());
        } else {
            Refresher own = new Refresher(
                    definition, KeyHasher.ownedBy(getRuntimeContext().getTaskInfo()), () -> {});
            lease = new SharedRefreshers.Lease(own, own::close);
        }
        lease.refresher().reportTo(dimensionMetrics);
        switchTo(lease.refresher().awaitFirst());
    }

    @Override
    public void processElement(StreamRecord<E> element) throws Exception {
        switchTo(requireNonNull(refresher().current()));
        join(element);
    }

    @Override
    void check() {
        refresher().checkAge();
        switchTo(requireNonNull(refresher().current()));
    }

    /**
     * Starts using a snapshot, unless its key's types have changed. The shuffle is fixed at submission, so events would
     * then go to subtasks that lack their rows.
     */
    private void switchTo(Snapshot next) {
        if (next == snapshot()) {
            return;
        }
        if (shuffledBy != null && !next.layout().hasSameKeyTypesAs(shuffledBy)) {
            throw new SuppressRestartsException(new IllegalStateException(
                    "The key of dimension '%s' has changed from %s to %s, and its events are still shuffled by the old one; submit the job again"
                            .formatted(
                                    plan.definition().table(),
                                    shuffledBy.keyColumns(),
                                    next.layout().keyColumns())));
        }
        use(next);
    }

    private Refresher refresher() {
        return requireNonNull(lease).refresher();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(lease == null ? null : lease.release()::run, super::close);
    }
}
