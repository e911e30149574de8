package dev.sluice.testkit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.flink.annotation.PublicEvolving;

/** Waits for a condition instead of sleeping for a guessed time. */
@PublicEvolving
public final class Await {
    private Await() {}

    /** Polls for up to a minute. */
    public static void until(String what, Callable<Boolean> condition) {
        until(what, Duration.ofMinutes(1), condition);
    }

    /** Polls until the condition holds, and throws if it throws or the time is up. */
    public static void until(String what, Duration timeout, Callable<Boolean> condition) {
        Stopwatch waited = Stopwatch.createStarted();
        while (!unchecked(condition)) {
            checkState(
                    waited.elapsed().compareTo(timeout) < 0, "Waited %s s in vain until %s", timeout.toSeconds(), what);
            unchecked(() -> {
                Thread.sleep(25);
                return true;
            });
        }
    }

    static <T> T unchecked(Callable<T> action) {
        try {
            return action.call();
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            Throwables.throwIfUnchecked(e);
            throw new IllegalStateException(e.getMessage(), e);
        }
    }
}
