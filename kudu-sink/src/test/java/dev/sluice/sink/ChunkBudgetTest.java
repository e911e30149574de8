package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Comparators;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ChunkBudgetTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Returns how long the last of some chunks takes at a server with this speed. */
    private static Duration settle(ChunkBudget budget, long costPerSecond) {
        Duration time = Duration.ZERO;
        for (int chunk = 0; chunk < 12; chunk++) {
            long cost = budget.forNextChunk();
            time = Duration.ofMillis(1000 * cost / costPerSecond);
            budget.answered(cost, Comparators.min(time, TIMEOUT));
        }
        return time;
    }

    @Test
    void chunksShrinkUntilASlowServerAnswersInTimeAndGrowBack() {
        try (ChunkBudget budget = new ChunkBudget(TIMEOUT)) {
            settle(budget, 1L << 30);
            long largest = budget.forNextChunk();
            assertThat(largest).isGreaterThan(budget.forFirstChunk());

            assertThat(settle(budget, 100 << 10)).isLessThan(TIMEOUT.dividedBy(4));

            settle(budget, 1L << 30);
            assertThat(budget.forNextChunk()).isEqualTo(largest);
        }
    }
}
