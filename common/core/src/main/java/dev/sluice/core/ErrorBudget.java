package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.internal.Checks;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.annotation.PublicEvolving;

/**
 * How many dead letters one subtask may write in one period. One more fails the job, since so many bad inputs mean that
 * something other than the odd record is wrong.
 */
@PublicEvolving
public record ErrorBudget(long letters, Duration period) implements Serializable {
    public static final ErrorBudget DEFAULT = new ErrorBudget(10_000, Duration.ofHours(1));

    public ErrorBudget {
        checkArgument(letters >= 0, "An error budget of %s letters is negative; give 0 or more", letters);
        Checks.positive("The error budget's period", period);
    }
}
