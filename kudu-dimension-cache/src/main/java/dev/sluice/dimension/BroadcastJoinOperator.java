package dev.sluice.dimension;

import static java.util.Objects.requireNonNull;

import com.google.common.reflect.Reflection;
import dev.sluice.core.internal.Streams;
import java.lang.reflect.InvocationTargetException;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.InputSelectable;
import org.apache.flink.streaming.api.operators.InputSelection;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamMap;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.operators.TwoInputStreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * The join of a broadcast dimension. Its state is one immutable snapshot, so a checkpoint copies nothing on the task
 * thread.
 *
 * <p>Until it has a snapshot it reads only the broadcast input, which leaves events and watermarks upstream under
 * backpressure. Flink refuses such operators in a job that checkpoints, because a barrier on the input being read would
 * block it while the other input's barrier is never reached. That cannot happen here: {@link SnapshotReader} lets no
 * barrier go ahead of the first snapshot, and neither input can carry unaligned ones. So {@link Factory} does not show
 * Flink the operator's class.
 */
final class BroadcastJoinOperator<E, D, O> extends JoinOperator<E, D, O>
        implements TwoInputStreamOperator<E, byte[], O>, InputSelectable {
    private static final long serialVersionUID = 1L;

    private transient BroadcastState<String, Snapshot> state;
    private transient SnapshotUpdates.Receiver updates;
    private transient @Nullable MemoryAccount memory;
    private transient long openedAtMillis;

    @SuppressWarnings("NullAway.Init") // initializeState and open set the rest.
    private BroadcastJoinOperator(JoinPlan<E, D, O> plan) {
        super(plan);
    }

    static <E, D, O> SingleOutputStreamOperator<O> add(
            DataStream<E> events, JoinPlan<E, D, O> plan, TypeInformation<O> type, String uid) {
        Definition definition = plan.definition();
        DataStream<byte[]> updates = events.getExecutionEnvironment()
                .fromSource(
                        new SnapshotSource(definition),
                        WatermarkStrategy.noWatermarks(),
                        "Read " + definition.table(),
                        PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
                .forceNonParallel()
                .uid(uid + "-reader");
        // After a shuffle or union, an extra operator makes the join's input a forward
        // edge, whose barriers are always aligned.
        DataStream<E> forwarded = events.getTransformation() instanceof PhysicalTransformation
                ? events
                : Streams.chain(events, "Forward", events.getType(), new StreamMap<E, E>(event -> event))
                        .uid(uid + "-forward");
        return Streams.alongside(
                        forwarded,
                        forwarded
                                .forward()
                                .connect(updates.broadcast())
                                .transform(
                                        definition.operatorName(),
                                        type,
                                        new Factory<>(new BroadcastJoinOperator<>(plan))))
                .uid(uid);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        state = context.getOperatorStateStore()
                .getBroadcastState(
                        new MapStateDescriptor<>("snapshot", StringSerializer.INSTANCE, new SnapshotSerializer()));
    }

    @Override
    public void open() throws Exception {
        super.open();
        if (plan.definition().readThrough() != null) {
            output = holdingIdlenessBack(output);
        }
        openedAtMillis = System.currentTimeMillis();
        memory = new MemoryAccount(plan.definition());
        updates = new SnapshotUpdates.Receiver(memory);
        Snapshot restored = state.get(plan.definition().selection().stateKey());
        state.clear();
        if (restored != null && !plan.definition().isTooOld(restored.takenAtMillis())) {
            serve(restored);
        }
    }

    /**
     * Wraps the output so that waiting events are emitted before an idle status. With two inputs, Flink sends that
     * status straight to the output, where it would overtake events that wait for Kudu. A proxy is used because the
     * interface's methods differ between Flink versions.
     */
    @SuppressWarnings("unchecked")
    private Output<StreamRecord<O>> holdingIdlenessBack(Output<StreamRecord<O>> target) {
        return Reflection.newProxy(Output.class, (proxy, method, arguments) -> {
            if (method.getName().equals("emitWatermarkStatus")) {
                finishWaiting();
            }
            try {
                return method.invoke(target, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    @Override
    public InputSelection nextSelection() {
        return snapshot() == null ? InputSelection.SECOND : InputSelection.ALL;
    }

    @Override
    public void processElement1(StreamRecord<E> event) throws Exception {
        join(event);
    }

    @Override
    public void processElement2(StreamRecord<byte[]> update) throws Exception {
        Snapshot next = updates.receive(update.getValue(), snapshot());
        if (next != null) {
            serve(next);
        }
    }

    private void serve(Snapshot snapshot) throws Exception {
        requireNonNull(memory).set(snapshot.bytes(), 0);
        state.put(plan.definition().selection().stateKey(), snapshot);
        use(snapshot);
    }

    /** Passes on the events' watermark. The broadcast input does not affect event time. */
    @Override
    public void processWatermark1(Watermark watermark) throws Exception {
        processWatermark(watermark);
    }

    @Override
    public void processWatermark2(Watermark watermark) {}

    /**
     * Fails the job if the snapshot is absent or too old. The {@link SnapshotReader} normally fails first and knows the
     * cause; this check covers a restored snapshot and a reader that hangs.
     */
    @Override
    void check() {
        Definition definition = plan.definition();
        Snapshot snapshot = snapshot();
        if (snapshot == null
                && System.currentTimeMillis() - openedAtMillis
                        > 2 * definition.refresh().firstLoadTimeout().toMillis()) {
            throw definition.notLoaded(null);
        }
        if (snapshot != null && definition.isTooOld(snapshot.takenAtMillis() + SnapshotReader.HEAD_START_MILLIS)) {
            throw definition.tooOld(null);
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(memory, super::close);
    }

    private static final class Factory<E, O> extends SimpleOperatorFactory<O>
            implements TwoInputStreamOperatorFactory<E, byte[], O> {
        private static final long serialVersionUID = 1L;

        Factory(BroadcastJoinOperator<E, ?, O> operator) {
            super(operator);
        }

        @Override
        @SuppressWarnings("rawtypes")
        public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
            return JoinOperator.class;
        }
    }
}
