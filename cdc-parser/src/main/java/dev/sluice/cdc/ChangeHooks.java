package dev.sluice.cdc;

import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.annotation.PublicEvolving;

/**
 * The base class for filtering, rewriting or adding changes, through every interface of a {@link CdcParser}. It is a
 * hook, and has the contract that {@link HookContext} describes. If it refuses a change, none of that line's changes go
 * on.
 */
@PublicEvolving
public class ChangeHooks implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Runs once in each copy, before its first change. */
    protected void onOpen(HookContext context) throws Exception {}

    /**
     * Runs once at the end. In a deserializer, that is when the subtask restarts or the job leaves the TaskManager. In
     * {@link CdcFiles#format}, each file has a copy of its own.
     */
    protected void onClose() throws Exception {}

    /** Returns whether the change goes on. */
    protected boolean keep(Change change) throws Exception {
        return true;
    }

    /** Returns the change that goes on in place of a kept one. */
    protected Change rewrite(Change change) throws Exception {
        return change;
    }

    /** Hands on a rewritten change, and any others that it gives rise to. */
    protected void emit(Change change, Consumer<Change> out) throws Exception {
        out.accept(change);
    }
}
