package dev.sluice.core.internal;

import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.ErrorBudget;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.util.TimeUtils;

/** Counts one subtask's dead letters against its {@link ErrorBudget}. Not thread-safe. */
public final class BudgetKeeper {
    private final ErrorBudget budget;
    private Instant periodStart = Instant.MIN;
    private long spent;

    public BudgetKeeper(ErrorBudget budget) {
        this.budget = budget;
    }

    /** Counts the letter, or throws a {@link BadInputException} if it is one too many. */
    public void spend(DeadLetter letter) {
        if (spent == 0 || Duration.between(periodStart, letter.time()).compareTo(budget.period()) >= 0) {
            periodStart = letter.time();
            spent = 0;
        }
        if (++spent > budget.letters()) {
            throw new BadInputException(
                    "The error budget of %d dead letters per %s is spent; fix the input or raise the budget. The next was %s"
                            .formatted(budget.letters(), TimeUtils.formatWithHighestUnit(budget.period()), letter));
        }
    }
}
