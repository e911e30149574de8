package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;

import java.util.function.ToLongFunction;

/** Looks up random keys in batches, and checks what each batch adds up to. */
final class Prober {
    static final int BATCH = 1 << 12;

    /** Enough batches that a large table's rows cannot stay in the processor's cache from one round to the next. */
    private final Object[][] keys;

    private final long[] sums;
    private int next;

    Prober(CacheData data) {
        keys = new Object[Math.max(256, data.rows() / BATCH * 2)][BATCH];
        sums = new long[keys.length];
        for (int batch = 0; batch < keys.length; batch++) {
            for (int i = 0; i < BATCH; i++) {
                long number = data.probe((long) batch * BATCH + i);
                keys[batch][i] = data.key(number);
                sums[batch] += data.expectedSum(number);
            }
        }
    }

    void runBatch(ToLongFunction<Object> cache) {
        long sum = 0;
        for (Object key : keys[next]) {
            sum += cache.applyAsLong(key);
        }
        checkState(sum == sums[next], "A cache returned a wrong row");
        next = (next + 1) % keys.length;
    }

    double ratePerSecond(ToLongFunction<Object> cache, double seconds) {
        long start = System.nanoTime();
        long lookups = 0;
        for (; Trial.secondsSince(start) < seconds; lookups += BATCH) {
            runBatch(cache);
        }
        return lookups / Trial.secondsSince(start);
    }
}
