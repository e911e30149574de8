package dev.sluice.cli;

import java.util.Locale;

/** Puts a number before its noun. */
final class Counts {
    private Counts() {}

    static String of(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
