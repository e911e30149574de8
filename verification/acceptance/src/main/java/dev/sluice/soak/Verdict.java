package dev.sluice.soak;

import dev.sluice.testkit.Difference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Prints each comparison with the model, and remembers whether any failed. */
final class Verdict {
    private final List<String> failures = new ArrayList<>();

    /** Compares how often each item occurs. */
    void compare(String what, Collection<?> actual, Collection<?> expected) {
        Difference difference = Difference.between(actual, expected);
        report(
                difference.isNone(),
                String.format(Locale.ROOT, "%s: %,d expected, %s", what, expected.size(), difference));
    }

    void report(boolean right, String finding) {
        System.out.println(finding + (right ? "" : "  WRONG"));
        if (!right) {
            failures.add(finding);
        }
    }

    List<String> failures() {
        return failures;
    }

    /** Returns the exit status. */
    int conclude() {
        System.out.println(
                failures.isEmpty()
                        ? "OK: nothing was lost, stale or wrongly set aside"
                        : "FAILED: " + failures.size() + " comparisons differ");
        return failures.isEmpty() ? 0 : 1;
    }
}
