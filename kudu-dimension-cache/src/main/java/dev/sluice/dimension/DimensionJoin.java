package dev.sluice.dimension;

import dev.sluice.core.HookContext;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.flink.util.Collector;

/**
 * The base class for a join of your own, from events {@code E} and rows {@code D} to results {@code O}. It is a hook,
 * and has the contract that {@link HookContext} describes. Its methods run in the events' order. What it has emitted
 * for an event stays emitted if it then refuses that event. It is also a rich function, without keyed state.
 */
@PublicEvolving
public abstract class DimensionJoin<E, D, O> extends AbstractRichFunction {
    private static final long serialVersionUID = 1L;

    /** Runs once in each subtask, before the first event. */
    protected void onOpen(HookContext context) throws Exception {}

    /** Runs once at the end, however the task ended. */
    protected void onClose() throws Exception {}

    /** Runs once for each row that the event matches. */
    protected abstract void onMatch(E event, D row, Collector<O> out) throws Exception;

    /** Runs for an event that matches no row. By default it emits nothing. */
    protected void onMiss(E event, Collector<O> out) throws Exception {}
}
