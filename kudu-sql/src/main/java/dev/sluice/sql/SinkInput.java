package dev.sluice.sql;

import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;

/**
 * The steps that the planner has put between a statement's sources and its sink. Flink tells a connector nothing about them, so
 * they are recognized by their names, which are those that {@code EXPLAIN} shows.
 */
record SinkInput(DataStream<RowData> rows) {
    private static final String NORMALIZER = "ChangelogNormalize";
    private static final String MATERIALIZER = "SinkMaterializer";

    /** Returns whether two records of one source subtask can take different ways to the sink, and so change places. */
    boolean shuffles() {
        return steps().anyMatch(step -> step instanceof PartitionTransformation
                || step.getInputs().stream().anyMatch(input -> parallelismOf(input) != parallelismOf(step)));
    }

    boolean hasUnion() {
        return steps().anyMatch(UnionTransformation.class::isInstance);
    }

    /** Returns whether each row of the result comes from one row of a source, as it does without joins and aggregates. */
    boolean copiesRows() {
        return steps().allMatch(step -> step instanceof OneInputTransformation<?, ?> operator
                ? operator.getStateKeySelector() == null || isNamed(step, NORMALIZER) || isNamed(step, MATERIALIZER)
                : step.getInputs().size() <= 1 || step instanceof UnionTransformation);
    }

    /** Returns whether Flink keeps a source's rows by key, to complete its updates and deletes. */
    boolean isNormalized() {
        return steps().anyMatch(step -> isNamed(step, NORMALIZER));
    }

    /** Returns whether Flink keeps the result's rows by the sink's key, to put their changes in order. */
    boolean isMaterialized() {
        return steps().anyMatch(step -> isNamed(step, MATERIALIZER));
    }

    /**
     * Returns the rows with this filter in the place of Flink's check for nulls, if the plan ends with that check. The number
     * of steps stays, because Flink derives from it the ids under which savepoints hold each operator's state.
     */
    DataStream<RowData> checkedBy(FilterFunction<RowData> check) {
        return new DataStream<>(rows.getExecutionEnvironment(), withCheck(rows.getTransformation(), check));
    }

    @SuppressWarnings("unchecked") // Every step of a SQL plan takes and gives RowData.
    private Transformation<RowData> withCheck(Transformation<RowData> last, FilterFunction<RowData> check) {
        if (!(last instanceof OneInputTransformation<?, RowData> step)) {
            return last;
        }
        Transformation<RowData> input =
                (Transformation<RowData>) step.getInputs().get(0);
        if (isNamed(step, "ConstraintEnforcer")) {
            return replace(step, input, SimpleOperatorFactory.of(new StreamFilter<>(check)));
        }
        return isNamed(step, "StreamRecordTimestampInserter")
                ? replace(step, withCheck(input, check), step.getOperatorFactory())
                : last;
    }

    private static Transformation<RowData> replace(
            Transformation<RowData> step, Transformation<RowData> input, StreamOperatorFactory<RowData> operator) {
        Transformation<RowData> replacement = new OneInputTransformation<>(
                input,
                step.getName(),
                operator,
                step.getOutputType(),
                step.getParallelism(),
                step.isParallelismConfigured());
        Optional.ofNullable(step.getUid()).ifPresent(replacement::setUid);
        return replacement;
    }

    private Stream<Transformation<?>> steps() {
        return Streams.stream(Traverser.<Transformation<?>>forGraph(Transformation::getInputs)
                .breadthFirst(rows.getTransformation()));
    }

    private int parallelismOf(Transformation<?> step) {
        return step.getParallelism() > 0
                ? step.getParallelism()
                : rows.getExecutionEnvironment().getParallelism();
    }

    private static boolean isNamed(Transformation<?> step, String name) {
        return step.getName().startsWith(name);
    }
}
