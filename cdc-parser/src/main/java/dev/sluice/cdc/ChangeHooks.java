package dev.sluice.cdc;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import java.io.Serializable;
import java.util.function.Consumer;

/**
 * The base class for filtering, rewriting or adding changes, through every interface of a {@link CdcParser}. Each reader has
 * its own copy, and calls it from one thread. A {@link BadInputException} from a hook makes the line a bad line.
 */
public class ChangeHooks implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Runs once in each copy, before its first change. */
    protected void open() {}

    /** Returns whether the change goes on. */
    protected boolean keep(Change change) {
        return true;
    }

    /** Returns the change that goes on in place of a kept one. */
    protected Change rewrite(Change change) {
        return change;
    }

    /** Hands on a rewritten change, and any others that it gives rise to. */
    protected void emit(Change change, Consumer<Change> out) {
        out.accept(change);
    }
}
