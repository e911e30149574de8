package dev.sluice.cdc;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import dev.sluice.core.internal.UserCode;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/** One reader's copy of the user's {@link ChangeHooks}. */
final class RunningHooks implements BiConsumer<Change, Consumer<Change>>, AutoCloseable {
    private final ChangeHooks original;
    private @Nullable ChangeHooks copy;

    RunningHooks(ChangeHooks original) {
        this.original = original;
    }

    void open(HookContext context) {
        copy = InstantiationUtil.cloneUnchecked(original);
        try {
            copy.onOpen(context);
        } catch (Exception e) {
            IllegalStateException failure = new IllegalStateException("The parser's onOpen failed: " + e, e);
            // Flink closes no source reader that failed to start.
            try (RunningHooks unused = this) {
                throw failure;
            }
        }
    }

    @Override
    public void accept(Change change, Consumer<Change> out) {
        ChangeHooks hooks = requireNonNull(copy, "The reader is closed");
        try {
            if (hooks.keep(change)) {
                hooks.emit(hooks.rewrite(change), out);
            }
        } catch (Exception e) {
            throw UserCode.failure(change.origin().locate("The hooks, given"), change, e);
        }
    }

    @Override
    public void close() {
        ChangeHooks hooks = copy;
        copy = null;
        try {
            if (hooks != null) {
                hooks.onClose();
            }
        } catch (Exception e) {
            throw new IllegalStateException("The parser's onClose failed: " + e, e);
        }
    }
}
