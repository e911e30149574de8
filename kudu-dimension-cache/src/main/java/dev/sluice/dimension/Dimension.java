package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.PackedRow;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.Streams;
import java.io.Serializable;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.typeutils.TypeExtractor;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * The joins of a {@link KuduDimension}, with its rows as {@code D}.
 *
 * <p>A key selector returns one value, or for several key columns a {@code List}, {@code Tuple}, {@code Row} or
 * {@link PackedRow} of values in their order. A key with a null in it matches nothing. An event that matches several
 * rows is joined to each, in no set order.
 */
@PublicEvolving
public sealed class Dimension<D> implements Serializable permits KuduDimension {
    private static final long serialVersionUID = 1L;

    final Definition definition;
    /** The rows' layout at submission, or null if this is a broadcast and Kudu was down. */
    final @Nullable Layout layout;

    /** Numbers the joins, to keep their uids apart. */
    final AtomicInteger joins;

    private final Class<D> rowType;

    Dimension(Definition definition, @Nullable Layout layout, Class<D> rowType, AtomicInteger joins) {
        this.layout = layout;
        this.definition = definition;
        this.rowType = rowType;
        this.joins = joins;
    }

    /** Joins each event to its rows, or to null if it has none. */
    public <E, O> SingleOutputStreamOperator<O> leftJoin(
            DataStream<E> events, KeySelector<E, ?> key, JoinFunction<E, D, O> join) {
        return add(events, key, new FunctionJoin<>(join, true), OnMiss.drop(), resultType(events, join));
    }

    /** Joins each event to its rows, and drops one that has none. */
    public <E, O> SingleOutputStreamOperator<O> innerJoin(
            DataStream<E> events, KeySelector<E, ?> key, JoinFunction<E, D, O> join) {
        return innerJoin(events, key, join, OnMiss.drop());
    }

    public <E, O> SingleOutputStreamOperator<O> innerJoin(
            DataStream<E> events, KeySelector<E, ?> key, JoinFunction<E, D, O> join, OnMiss<E> onMiss) {
        return add(events, key, new FunctionJoin<>(join, false), onMiss, resultType(events, join));
    }

    /** Joins with a subclass that decides what a match and a miss emit. */
    public <E, O> SingleOutputStreamOperator<O> join(
            DataStream<E> events, KeySelector<E, ?> key, DimensionJoin<E, D, O> join) {
        return add(
                events,
                key,
                join,
                OnMiss.drop(),
                TypeExtractor.getUnaryOperatorReturnType(
                        join,
                        DimensionJoin.class,
                        0,
                        2,
                        TypeExtractor.NO_INDEX,
                        events.getType(),
                        definition.operatorName(),
                        true));
    }

    /**
     * Opens the cache inside a function of your own, and waits for its first load. Call it in {@code open}, and close the
     * result in {@code close}. It needs {@link Placement#SHARED} and no read-through.
     */
    public DimensionCache<D> open(RuntimeContext context) throws InterruptedException {
        return open(context.getMetricGroup());
    }

    /** Like {@link #open(RuntimeContext)}, for a hook or SQL function that is given only its subtask's metrics. */
    public DimensionCache<D> open(MetricGroup subtask) throws InterruptedException {
        checkState(
                definition.placement() == Placement.SHARED && definition.readThrough() == null,
                "Only a shared dimension without read-through can be opened in a function; use one of the joins");
        return new DimensionCache<>(SharedRefreshers.acquire(definition, subtask), rowType, definition, subtask);
    }

    private <E, O> TypeInformation<O> resultType(DataStream<E> events, JoinFunction<E, D, O> join) {
        return TypeExtractor.getJoinReturnTypes(
                join, events.getType(), TypeInformation.of(rowType), definition.operatorName(), true);
    }

    private <E, O> SingleOutputStreamOperator<O> add(
            DataStream<E> events,
            KeySelector<E, ?> key,
            DimensionJoin<E, D, O> join,
            OnMiss<E> onMiss,
            TypeInformation<O> type) {
        checkArgument(
                Streams.eachInput(events, (input, index) -> input).size() == 1,
                "The events are a union of streams with different parallelisms, which Flink would reorder; join each of them, and unite the results");
        JoinPlan<E, D, O> plan = new JoinPlan<>(
                definition,
                rowType,
                events.getType(),
                Checks.serializable("The key selector", key),
                Checks.serializable("The join function", join),
                onMiss);
        String name = definition.operatorName();
        return switch (definition.placement()) {
            case SHARED -> Streams.chain(events, name, type, new LoadingJoinOperator<>(plan, null));
            case PARTITIONED -> partitioned(events, plan, type);
            case BROADCAST ->
                BroadcastJoinOperator.add(events, plan, type, definition.uid() + "-" + joins.incrementAndGet());
        };
    }

    private <E, O> SingleOutputStreamOperator<O> partitioned(
            DataStream<E> events, JoinPlan<E, D, O> plan, TypeInformation<O> type) {
        SingleOutputStreamOperator<O> joined = Streams.shuffleByHash(
                        events, new KeyHasher<>(requireNonNull(layout), plan.key()))
                .transform(definition.operatorName(), type, new LoadingJoinOperator<>(plan, layout));
        // The parallelism is set explicitly. A batch job that chose it would assign keys to subtasks by data volume,
        // which would not match the keys that each subtask loads.
        return joined.getParallelism() > 0 ? joined.setParallelism(joined.getParallelism()) : joined;
    }
}
