package dev.sluice.cli.job;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import java.util.Arrays;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Finds the sentence that tells a person why something failed. */
public final class Failures {
    private Failures() {}

    /**
     * Returns the most useful message. Flink wraps a failure many times, and the outermost exception that Sluice itself
     * threw says the most.
     */
    public static String explain(Throwable failure) {
        Throwable cause = Throwables.getCausalChain(failure).stream()
                .filter(Failures::isOurs)
                .findFirst()
                .orElse(Throwables.getRootCause(failure));
        return requireNonNullElse(cause.getMessage(), cause.toString());
    }

    private static boolean isOurs(Throwable link) {
        // Flink gives this wrapper a message of its own, which says nothing of the cause.
        return !(link instanceof SuppressRestartsException)
                && Arrays.stream(link.getStackTrace())
                        .filter(frame -> !frame.getClassName().startsWith("com.google."))
                        .limit(1)
                        .anyMatch(frame -> frame.getClassName().startsWith("dev.sluice."))
                && (link.getCause() == null
                        || !String.valueOf(link.getMessage()).contains("JobExecutionException"));
    }
}
