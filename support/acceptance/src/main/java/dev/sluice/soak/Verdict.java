package dev.sluice.soak;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.Collection;
import java.util.Locale;

/** Prints each comparison with the model, and remembers whether any failed. */
final class Verdict {
    private int failures;

    /** Compares how often each item occurs. */
    void compare(String what, Collection<?> actual, Collection<?> expected) {
        Multiset<?> surplus = Multisets.difference(HashMultiset.create(actual), HashMultiset.create(expected));
        Multiset<?> lacking = Multisets.difference(HashMultiset.create(expected), HashMultiset.create(actual));
        boolean same = surplus.isEmpty() && lacking.isEmpty();
        report(
                same,
                String.format(
                        Locale.ROOT,
                        "%s: %,d expected, %,d lacking, %,d unexpected%s",
                        what,
                        expected.size(),
                        lacking.size(),
                        surplus.size(),
                        same
                                ? ""
                                : Ascii.truncate(
                                        "; for example " + Iterables.limit(lacking, 2) + " and "
                                                + Iterables.limit(surplus, 2),
                                        500,
                                        "...")));
    }

    void report(boolean right, String finding) {
        System.out.println(finding + (right ? "" : "  WRONG"));
        failures += right ? 0 : 1;
    }

    /** Returns the exit status. */
    int conclude() {
        System.out.println(
                failures == 0
                        ? "OK: nothing was lost, stale or wrongly set aside"
                        : "FAILED: " + failures + " comparisons differ");
        return failures == 0 ? 0 : 1;
    }
}
