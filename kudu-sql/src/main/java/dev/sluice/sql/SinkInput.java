package dev.sluice.sql;

import com.google.common.base.Strings;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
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
 * The steps that the planner has put between a statement's sources and its sink. Flink tells a connector nothing about
 * them, so they are recognized by their names, which are those that {@code EXPLAIN} shows.
 */
record SinkInput(DataStream<RowData> rows) {
    private static final String NORMALIZER = "ChangelogNormalize";
    private static final String MATERIALIZER = "SinkMaterializer";
    private static final String LOOKUP_JOIN = "LookupJoin";

    /**
     * Matches the description of a step with a {@code WHERE}, and that of a join which leaves out the rows without a
     * match.
     */
    private static final Pattern DROPS_ROWS =
            Pattern.compile("Calc\\(select=.*where=\\[|joinType=\\[(?!LeftOuterJoin|FullOuterJoin|LEFT)");

    /** Returns whether two records of one source subtask can take different ways to the sink, and so change places. */
    boolean shuffles() {
        return steps().anyMatch(step -> step instanceof PartitionTransformation
                || step.getInputs().stream().anyMatch(input -> parallelismOf(input) != parallelismOf(step)));
    }

    boolean hasUnion() {
        return steps().anyMatch(UnionTransformation.class::isInstance);
    }

    /** Returns whether the branches of a union read one table, so that its rows take different ways to the sink. */
    boolean unitesOneSource() {
        return steps().filter(UnionTransformation.class::isInstance).anyMatch(union -> {
            List<String> sources =
                    union.getInputs().stream().flatMap(SinkInput::sourceNamesOf).toList();
            return Set.copyOf(sources).size() < sources.size();
        });
    }

    /**
     * Returns the names of a branch's sources without the planner's step numbers, since it may scan one table twice.
     */
    private static Stream<String> sourceNamesOf(Transformation<?> branch) {
        return branch.getTransitivePredecessors().stream()
                .filter(step -> step.getInputs().isEmpty())
                .map(source -> source.getName().replaceFirst("\\[\\d+]$", ""))
                .distinct();
    }

    /** Returns whether a {@code WHERE} or an inner join can keep a row from the sink. */
    boolean filters() {
        return steps().anyMatch(SinkInput::dropsRows);
    }

    private static boolean dropsRows(Transformation<?> step) {
        return DROPS_ROWS.matcher(Strings.nullToEmpty(step.getDescription())).find();
    }

    /** Returns whether each row of the result comes from one row of a source, as it does without joins and aggregates. */
    boolean copiesRows() {
        return steps().allMatch(SinkInput::copiesRows);
    }

    private static boolean copiesRows(Transformation<?> step) {
        return step instanceof OneInputTransformation<?, ?>
                ? !isKeyed(step)
                        || Stream.of(NORMALIZER, MATERIALIZER, LOOKUP_JOIN).anyMatch(name -> isNamed(step, name))
                : step.getInputs().size() <= 1 || step instanceof UnionTransformation;
    }

    /**
     * Returns whether a retraction is looked up anew on its way to the sink, with no aggregate or regular join after
     * that.
     */
    boolean repeatsLookups() {
        return Streams.stream(
                        Traverser.<Transformation<?>>forGraph(step -> copiesRows(step) ? step.getInputs() : List.of())
                                .breadthFirst(rows.getTransformation()))
                .anyMatch(SinkInput::isRepeatedLookup);
    }

    /** Returns whether what such a look-up finds may decide whether a row reaches the sink. */
    boolean filtersAfterRepeatedLookup() {
        return steps().anyMatch(step ->
                dropsRows(step) && step.getTransitivePredecessors().stream().anyMatch(SinkInput::isRepeatedLookup));
    }

    private static boolean isRepeatedLookup(Transformation<?> step) {
        return isNamed(step, LOOKUP_JOIN) && !isKeyed(step);
    }

    /** Returns whether Flink keeps what a lookup join has found, to retract a row without looking it up again. */
    boolean keepsLookups() {
        return steps().anyMatch(step -> isNamed(step, LOOKUP_JOIN) && isKeyed(step));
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
     * Returns the rows with this filter in the place of Flink's check for nulls, if the plan ends with that check. The
     * number of steps stays the same, because Flink derives from that number the ids under which savepoints hold each
     * operator's state.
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

    private static boolean isKeyed(Transformation<?> step) {
        return step instanceof OneInputTransformation<?, ?> operator && operator.getStateKeySelector() != null;
    }

    private static boolean isNamed(Transformation<?> step, String name) {
        return step.getName().startsWith(name);
    }
}
