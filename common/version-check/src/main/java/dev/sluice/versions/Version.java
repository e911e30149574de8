package dev.sluice.versions;

import java.util.Arrays;

/** A module's version. Modules use each other's internal packages, which only a patch release must keep as they are. */
record Version(int major, int minor, int patch) {
    /** Reads {@code 1.2.3}, and ignores a suffix such as {@code -SNAPSHOT}. */
    static Version parse(String text) {
        int[] numbers = Arrays.stream(text.split("[.-]", -1), 0, 3)
                .mapToInt(Integer::parseInt)
                .toArray();
        return new Version(numbers[0], numbers[1], numbers[2]);
    }

    boolean canStandInFor(Version needed) {
        return major == needed.major && minor == needed.minor && patch >= needed.patch;
    }
}
