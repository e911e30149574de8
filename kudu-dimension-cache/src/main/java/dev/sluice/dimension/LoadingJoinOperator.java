package dev.sluice.dimension;

import static java.util.Objects.requireNonNull;

import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** The join of a shared or partitioned dimension, which loads from Kudu beside the task and keeps nothing in state. */
final class LoadingJoinOperator<E, D, O> extends JoinOperator<E, D, O> implements OneInputStreamOperator<E, O> {
    private static final long serialVersionUID = 1L;

    private transient SharedRefreshers.@Nullable Lease lease;

    LoadingJoinOperator(JoinPlan<E, D, O> plan) {
        super(plan);
    }

    /** Waiting here leaves events and watermarks upstream, in order and under backpressure. */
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
        use(lease.refresher().awaitFirst());
    }

    @Override
    public void processElement(StreamRecord<E> element) throws Exception {
        use(requireNonNull(refresher().current()));
        join(element);
    }

    @Override
    void check() {
        refresher().checkAge();
        use(requireNonNull(refresher().current()));
    }

    private Refresher refresher() {
        return requireNonNull(lease).refresher();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(lease == null ? null : lease.release()::run, super::close);
    }
}
