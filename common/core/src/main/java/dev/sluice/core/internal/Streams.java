package dev.sluice.core.internal;

import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.graph.StreamEdge;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.runtime.partitioner.ForwardPartitioner;

/** Adds operators without the round-robin hop that Flink puts between different parallelisms, which reorders records. */
public final class Streams {
    private Streams() {}

    /** Lets an operator be chained to its input. Flink 1.20 would otherwise start a new chain at it. */
    public static <O> SingleOutputStreamOperator<O> chainable(SingleOutputStreamOperator<O> operator) {
        ((PhysicalTransformation<?>) operator.getTransformation()).setChainingStrategy(ChainingStrategy.ALWAYS);
        return operator;
    }

    /** Adds an operator that is chained to its input, at the input's parallelism. */
    public static <I, O> SingleOutputStreamOperator<O> chain(
            DataStream<I> input, String name, TypeInformation<O> type, OneInputStreamOperator<I, O> operator) {
        return chainable(alongside(input, input.transform(name, type, operator)));
    }

    /** Gives an operator its input's parallelism. */
    public static <O> SingleOutputStreamOperator<O> alongside(
            DataStream<?> input, SingleOutputStreamOperator<O> operator) {
        operator.getTransformation()
                .setParallelism(
                        input.getParallelism(), input.getTransformation().isParallelismConfigured());
        return operator;
    }

    /**
     * Sends all records of one hash to one subtask, in their order. Unlike a keyed stream, the result is not sorted in
     * a batch job, where Flink's sort would shuffle the records that share a key.
     */
    public static <T> DataStream<T> shuffleByHash(DataStream<T> stream, KeySelector<T, Integer> hash) {
        return new DataStream<>(
                stream.getExecutionEnvironment(), stream.keyBy(hash, Types.INT).getTransformation());
    }

    /**
     * Fails a running operator whose first input was planned as one-to-one, but has been given more subtasks than its
     * source, as an autoscaler may do. Flink then silently distributes the records round-robin.
     */
    public static void checkInputIsNotSpread(AbstractStreamOperator<?> operator) {
        StreamConfig config = operator.getOperatorConfig();
        if (!config.isChainStart()) {
            return;
        }
        StreamEdge edge =
                config.getInPhysicalEdges(operator.getUserCodeClassloader()).get(0);
        Environment task = operator.getContainingTask().getEnvironment();
        if (edge.getPartitioner() instanceof ForwardPartitioner
                && task.getInputGate(0)
                                .getChannel(0)
                                .getConsumedSubpartitionIndexSet()
                                .getStartIndex()
                        > 0) {
            throw new SuppressRestartsException(new IllegalStateException(
                    "'%s' runs with more subtasks than its input, so Flink would reorder its records; give both the same parallelism, in an autoscaler's overrides too"
                            .formatted(config.getOperatorName())));
        }
    }

    /** Keeps checkpoint barriers from overtaking records on the way to this stream, as Flink does before a committer. */
    public static void alignCheckpointsUpTo(DataStream<?> stream) {
        for (Transformation<?> step : stream.getTransformation().getTransitivePredecessors()) {
            if (step instanceof PartitionTransformation<?> shuffle) {
                shuffle.getPartitioner().disableUnalignedCheckpoints();
            }
        }
    }

    /**
     * Applies a step to a stream, or to each input of a union whose parallelisms differ, and returns the results. The step
     * also gets the input's number, for uids.
     */
    public static <T, R> List<R> eachInput(DataStream<T> stream, BiFunction<DataStream<T>, Integer, R> step) {
        List<DataStream<T>> branches = branches(stream);
        return IntStream.range(0, branches.size())
                .mapToObj(i -> step.apply(branches.get(i), i))
                .toList();
    }

    @SuppressWarnings("unchecked")
    private static <T> List<DataStream<T>> branches(DataStream<T> stream) {
        if (!(stream.getTransformation() instanceof UnionTransformation<T> union)) {
            return List.of(stream);
        }
        List<DataStream<T>> branches = union.getInputs().stream()
                .flatMap(input ->
                        branches(new DataStream<>(stream.getExecutionEnvironment(), (Transformation<T>) input))
                                .stream())
                .toList();
        return branches.stream().allMatch(branch -> branch.getParallelism() == stream.getParallelism())
                ? List.of(stream)
                : branches;
    }

    @SuppressWarnings("unchecked")
    public static <T> DataStream<T> union(List<? extends DataStream<T>> streams) {
        return streams.stream()
                .<DataStream<T>>map(stream -> stream)
                .reduce((all, next) -> all.union(next))
                .orElseThrow();
    }
}
