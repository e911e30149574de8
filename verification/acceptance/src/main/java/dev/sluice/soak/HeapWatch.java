package dev.sluice.soak;

import com.google.common.math.Quantiles;
import dev.sluice.testkit.ServerProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Follows the heap that one JVM still uses after a full collection. */
final class HeapWatch {
    private static final Pattern TOTAL = Pattern.compile("Total\\s+\\d+\\s+(\\d+)");
    /** Tasks move between the TaskManagers, and bring their buffers. */
    private static final long ALLOWED_GROWTH_MEBIBYTES = 24;

    private final ServerProcess jvm;
    private final List<Long> mebibytes = new ArrayList<>();

    HeapWatch(ServerProcess jvm) {
        this.jvm = jvm;
    }

    long sample() {
        long used = Long.parseLong(TOTAL.matcher(jvm.jcmd("GC.class_histogram"))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1))
                >> 20;
        mebibytes.add(used);
        return used;
    }

    /** Compares the last third of the run with the first. */
    void judge(Verdict verdict) {
        int third = mebibytes.size() / 3;
        if (third == 0) {
            System.out.println("heap: the run was too short to tell");
            return;
        }
        long early = Math.round(Quantiles.median().compute(mebibytes.subList(0, third)));
        long late =
                Math.round(Quantiles.median().compute(mebibytes.subList(mebibytes.size() - third, mebibytes.size())));
        verdict.report(
                late - early <= ALLOWED_GROWTH_MEBIBYTES,
                "heap: %d MiB in the first third, %d MiB in the last".formatted(early, late));
    }
}
