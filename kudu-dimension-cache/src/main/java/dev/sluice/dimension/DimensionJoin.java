package dev.sluice.dimension;

import org.apache.flink.api.common.functions.AbstractRichFunction;
import org.apache.flink.util.Collector;

/**
 * The base class for a join of your own, from events {@code E} and rows {@code D} to results {@code O}. Its methods run on the
 * task thread, in the events' order. It is a rich function, so {@code open}, {@code close} and metrics work as usual, but it
 * has no keyed state.
 */
public abstract class DimensionJoin<E, D, O> extends AbstractRichFunction {
    private static final long serialVersionUID = 1L;

    /** Runs once for each row that the event matches. */
    protected abstract void onMatch(E event, D row, Collector<O> out) throws Exception;

    /** Runs for an event that matches no row. By default it emits nothing. */
    protected void onMiss(E event, Collector<O> out) throws Exception {}
}
