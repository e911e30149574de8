package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.internal.UserCode;
import java.io.Serializable;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.util.Collector;

/** Turns one input into any number of changes. It is a hook, and has the contract that {@link HookContext} describes. */
@PublicEvolving
@FunctionalInterface
public interface ChangeMapper<T> extends Serializable {
    /**
     * Emits the input's changes, in order.
     *
     * @param row an empty builder for the sink's table; changes for other tables bring their own schema
     */
    void map(T input, RowBuilder row, Collector<Change> out) throws Exception;

    /** Runs once in each subtask, before the first input. */
    default void onOpen(HookContext context) throws Exception {}

    /** Runs once at the end, however the task ended. */
    default void onClose() throws Exception {}

    /** Emits anything held back. It runs before each checkpoint, and at the end of the input. */
    default void flush(Collector<Change> out) throws Exception {}

    /** Runs a few times a second while no input comes. By default it flushes. */
    default void onPause(Collector<Change> out) throws Exception {
        flush(out);
    }

    /** Returns what a dead letter keeps of an input. */
    default String describe(T input) {
        return input instanceof byte[]
                ? String.valueOf(UserCode.textOf(input))
                : new String(UserCode.describe(input), UTF_8);
    }
}
