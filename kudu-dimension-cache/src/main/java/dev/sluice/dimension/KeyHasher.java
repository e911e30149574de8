package dev.sluice.dimension;

import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowHashes;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.jspecify.annotations.Nullable;

/** Keys a stream by the hash with which each subtask of a partitioned dimension picks its rows. */
final class KeyHasher<E> implements KeySelector<E, Integer> {
    private static final long serialVersionUID = 1L;

    private final KeySelector<E, ?> selector;
    private final Layout layout;
    private transient @Nullable KeyReader keys;

    KeyHasher(Layout layout, KeySelector<E, ?> selector) {
        this.selector = selector;
        this.layout = layout;
    }

    @Override
    public Integer getKey(E event) throws Exception {
        if (keys == null) {
            keys = new KeyReader(layout);
        }
        Object value;
        try {
            value = selector.getKey(event);
        } catch (BadInputException e) {
            // The join meets the same exception, and can set the event aside.
            return 0;
        }
        PackedRow key = keys.read(value);
        return key == null ? 0 : RowHashes.of(key, keys.columns);
    }

    static IntPredicate ownedBy(TaskInfo task) {
        KeyGroupRange own = KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                task.getMaxNumberOfParallelSubtasks(),
                task.getNumberOfParallelSubtasks(),
                task.getIndexOfThisSubtask());
        return hash -> own.contains(
                KeyGroupRangeAssignment.computeKeyGroupForKeyHash(hash, task.getMaxNumberOfParallelSubtasks()));
    }
}
