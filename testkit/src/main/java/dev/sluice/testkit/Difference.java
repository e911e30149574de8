package dev.sluice.testkit;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.Collection;
import java.util.Locale;
import org.apache.flink.annotation.PublicEvolving;

/** How a result differs from its model, in any order but counting repeats. Its text stays short however large they are. */
@PublicEvolving
public record Difference(Multiset<?> lacking, Multiset<?> unexpected) {
    private static final int EXAMPLES = 3;
    private static final int EXAMPLES_LENGTH = 250;

    public static Difference between(Collection<?> actual, Collection<?> expected) {
        Multiset<?> found = HashMultiset.create(actual);
        Multiset<?> wanted = HashMultiset.create(expected);
        return new Difference(Multisets.difference(wanted, found), Multisets.difference(found, wanted));
    }

    public boolean isNone() {
        return lacking.isEmpty() && unexpected.isEmpty();
    }

    @Override
    public String toString() {
        return describe(lacking, "lacking") + ", " + describe(unexpected, "unexpected");
    }

    private static String describe(Multiset<?> items, String fault) {
        String examples = Ascii.truncate(Iterables.limit(items, EXAMPLES).toString(), EXAMPLES_LENGTH, "...");
        return String.format(
                Locale.ROOT, "%,d %s%s", items.size(), fault, items.isEmpty() ? "" : " such as " + examples);
    }
}
