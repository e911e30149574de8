package dev.sluice.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.base.Throwables;
import com.google.common.math.Quantiles;
import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.util.function.ThrowingConsumer;

/** The parameters of one measurement in a JVM of its own, and its way to report. */
final class Trial {
    static final String RESULT = "result ";

    private final Map<String, String> parameters;

    private Trial(Map<String, String> parameters) {
        this.parameters = parameters;
    }

    /** Runs a measurement and ends the JVM, whatever threads a contender has left. */
    static void run(String[] arguments, ThrowingConsumer<Trial, Exception> body) {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            System.err.print(Throwables.getStackTraceAsString(failure));
            if (thread.getName().equals("main")) {
                System.exit(1);
            }
        });
        ThrowingConsumer.unchecked(body)
                .accept(new Trial(Splitter.on('\n').withKeyValueSeparator('=').split(String.join("\n", arguments))));
        System.exit(0);
    }

    String text(String name) {
        return requireNonNull(parameters.get(name), name);
    }

    int number(String name) {
        return Integer.parseInt(text(name));
    }

    boolean flag(String name) {
        return Boolean.parseBoolean(text(name));
    }

    long seed() {
        return Long.parseLong(text("seed"));
    }

    String contender() {
        return text("contender");
    }

    static void report(String measure, double value) {
        System.out.printf(Locale.ROOT, "%s%.2f %s%n", RESULT, value, measure);
    }

    static void reportPercentiles(String measure, Collection<Double> samples) {
        Quantiles.percentiles()
                .indexes(50, 99)
                .compute(samples)
                .forEach((percentile, value) -> report(measure + " p" + percentile, value));
    }

    static double secondsSince(long nanoTime) {
        return (System.nanoTime() - nanoTime) / 1e9;
    }

    static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    /** Returns well-spread bits that depend only on the arguments, so that any row can be made again to check it. */
    static long scramble(long seed, long index) {
        long bits = (seed * 0x632BE59BD9B4E019L + index) * 0x9E3779B97F4A7C15L;
        bits = (bits ^ (bits >>> 30)) * 0xBF58476D1CE4E5B9L;
        bits = (bits ^ (bits >>> 27)) * 0x94D049BB133111EBL;
        return bits ^ (bits >>> 31);
    }
}
