package dev.sluice.dimension;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Futures;
import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.internal.Streams;
import dev.sluice.core.internal.UserCode;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Future;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.operators.AbstractUdfStreamOperator;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Joins events to whichever snapshot its subclass supplies.
 *
 * <p>While Kudu is asked for a key, that event and everything after it, watermarks too, wait in a bounded queue. The
 * queue is emptied before each checkpoint, so it needs no state.
 */
abstract class JoinOperator<E, D, O> extends AbstractUdfStreamOperator<O, DimensionJoin<E, D, O>> {
    private static final long serialVersionUID = 1L;
    private static final String STAGE = "kudu-dimension-cache";
    private static final long CHECK_MILLIS = 200;
    private static final long POLL_MILLIS = 2;
    private static final int MAX_WAITING = 4096;

    /** An event or watermark that is emitted in order, once its answer from Kudu has arrived. */
    private record Waiting(Future<List<PackedRow>> answer, ThrowingConsumer<List<PackedRow>, Exception> emit) {}

    final JoinPlan<E, D, O> plan;
    transient MetricGroup dimensionMetrics;
    private transient TimestampedCollector<O> results;
    private transient Queue<Waiting> waiting;
    private transient @Nullable Lookup<D> lookup;
    private transient @Nullable ReadThrough readThrough;
    /** Set only if Flink may reuse an event's object while it waits. */
    private transient @Nullable TypeSerializer<E> copier;

    private transient boolean polling;
    private transient @Nullable DeadLetterQueue deadLetters;

    /** Flink closes every operator of a chain, also one that it has not opened. */
    private transient boolean hookIsOpen;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    JoinOperator(JoinPlan<E, D, O> plan) {
        super(plan.join());
        this.plan = plan;
    }

    /** Runs a few times a second, whether or not events flow, to take a new snapshot or to fail the job. */
    abstract void check();

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws, and cancels it at the end.
    public void open() throws Exception {
        Streams.checkInputIsNotSpread(this);
        super.open();
        Definition definition = plan.definition();
        dimensionMetrics = Lookup.groupFor(definition, getMetricGroup());
        deadLetters = definition.badEvents().open(dimensionMetrics);
        hookIsOpen = true;
        userFunction.onOpen(HookContext.of(getRuntimeContext()));
        results = new TimestampedCollector<>(output);
        waiting = new ArrayDeque<>();
        readThrough = definition.readThrough() == null ? null : new ReadThrough(definition, definition.readThrough());
        copier = getRuntimeContext().isObjectReuseEnabled()
                ? getRuntimeContext().createSerializer(plan.eventType())
                : null;
        getProcessingTimeService()
                .scheduleWithFixedDelay(
                        time -> {
                            check();
                            requireNonNull(deadLetters).flush();
                        },
                        CHECK_MILLIS,
                        CHECK_MILLIS);
    }

    /** Returns the snapshot that events are joined to, or null before the first. */
    final @Nullable Snapshot snapshot() {
        return lookup == null ? null : lookup.snapshot();
    }

    final void use(Snapshot snapshot) {
        if (lookup == null) {
            lookup = new Lookup<>(snapshot, plan.rowType(), dimensionMetrics);
        } else if (snapshot != lookup.snapshot()) {
            if (!snapshot.layout().equals(lookup.snapshot().layout())) {
                // The rows of waiting events have the old layout, so they are emitted first.
                ThrowingRunnable.unchecked(this::finishWaiting).run();
            }
            lookup.use(snapshot);
            if (readThrough != null) {
                readThrough.forget();
            }
        }
    }

    final void join(StreamRecord<E> element) throws Exception {
        Lookup<D> dimension = requireNonNull(lookup);
        Object value;
        try {
            value = plan.key().getKey(element.getValue());
        } catch (Exception e) {
            refuseOrFail("Finding the key of", element.getValue(), e);
            return;
        }
        List<PackedRow> rows = dimension.find(value);
        PackedRow key = rows.isEmpty() && readThrough != null ? dimension.keyOf(value) : null;
        Future<List<PackedRow>> asked = key != null && readThrough != null
                ? readThrough.find(key, dimension.snapshot().layout().schema())
                : null;
        if (asked == null && waiting.isEmpty()) {
            emit(element, rows);
        } else {
            StreamRecord<E> kept = element.copy(copier == null ? element.getValue() : copier.copy(element.getValue()));
            emitInOrder(asked != null ? asked : Futures.immediateFuture(rows), found -> emit(kept, found));
        }
    }

    @Override
    public final void processWatermark(Watermark watermark) throws Exception {
        emitInOrder(Futures.immediateFuture(List.of()), none -> super.processWatermark(watermark));
    }

    @Override
    public final void processWatermarkStatus(WatermarkStatus status) throws Exception {
        emitInOrder(Futures.immediateFuture(List.of()), none -> super.processWatermarkStatus(status));
    }

    @Override
    public final void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        finishWaiting();
    }

    @Override
    public final void finish() throws Exception {
        finishWaiting();
        super.finish();
    }

    final void finishWaiting() throws Exception {
        emitDownTo(0);
        requireNonNull(deadLetters).flush();
    }

    private void emitInOrder(Future<List<PackedRow>> answer, ThrowingConsumer<List<PackedRow>, Exception> emit)
            throws Exception {
        waiting.add(new Waiting(answer, emit));
        emitDownTo(MAX_WAITING);
    }

    /** Emits everything that is ready, and blocks until at most {@code left} entries still wait. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void emitDownTo(int left) throws Exception {
        while (!waiting.isEmpty()
                && (waiting.size() > left || waiting.element().answer().isDone())) {
            Waiting next = waiting.remove();
            next.emit().accept(next.answer().get());
        }
        if (!waiting.isEmpty() && !polling) {
            polling = true;
            getProcessingTimeService()
                    .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + POLL_MILLIS, time -> {
                        polling = false;
                        emitDownTo(MAX_WAITING);
                    });
        }
    }

    private void emit(StreamRecord<E> element, List<PackedRow> rows) throws Exception {
        Lookup<D> dimension = requireNonNull(lookup);
        E event = element.getValue();
        dimension.count(rows);
        results.setTimestamp(element);
        if (rows.isEmpty()) {
            reportMiss(element);
        }
        try {
            if (rows.isEmpty()) {
                userFunction.onMiss(event, results);
            }
            for (int i = 0; i < rows.size(); i++) {
                userFunction.onMatch(event, dimension.convert(rows.get(i)), results);
            }
        } catch (Exception e) {
            refuseOrFail("Joining", event, e);
        }
    }

    private void reportMiss(StreamRecord<E> element) throws Exception {
        if (plan.onMiss().fails) {
            throw new IllegalStateException(
                    "Dimension '%s' has no row for the key %s; add the row, or let the join drop such events or send them to a side output"
                            .formatted(
                                    plan.definition().table(),
                                    BadInputException.quote(plan.key().getKey(element.getValue()))));
        }
        if (plan.onMiss().sideOutput != null) {
            output.collect(plan.onMiss().sideOutput, element);
        }
    }

    private void refuseOrFail(String activity, E event, Exception thrown) {
        if (!(thrown instanceof BadInputException)) {
            throw UserCode.failure(activity, event, thrown);
        }
        requireNonNull(deadLetters)
                .accept(DeadLetter.of(
                        STAGE,
                        "dimension '%s': %s".formatted(plan.definition().table(), thrown.getMessage()),
                        Origin.ofRecord(event),
                        UserCode.describe(event)));
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(readThrough, hookIsOpen ? userFunction::onClose : null, deadLetters, super::close);
    }
}
