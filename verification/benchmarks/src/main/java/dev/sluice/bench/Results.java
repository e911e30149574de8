package dev.sluice.bench;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.MultimapBuilder;
import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The samples of a suite, and the ratios between their medians. */
final class Results {
    private record Series(String scenario, String contender, String measure) {}

    private final ListMultimap<Series, Double> samples =
            MultimapBuilder.linkedHashKeys().arrayListValues().build();
    private final List<String> ratios = new ArrayList<>();

    void add(String scenario, String contender, String measure, double value) {
        samples.put(new Series(scenario, contender, measure), value);
    }

    /** Adds the worst ratio, over the scenarios, of our measure to the best peer's, where more is better. */
    void ratio(String name, List<String> scenarios, String measure, String ours, String... peers) {
        addWorst(
                name,
                scenarios,
                scenario -> median(scenario, ours, measure)
                        / Arrays.stream(peers)
                                .mapToDouble(peer -> median(scenario, peer, measure))
                                .max()
                                .orElseThrow());
    }

    /** Adds the lowest value over the scenarios, unless any of them was left out. */
    void addWorst(String name, List<String> scenarios, ToDoubleFunction<String> ratio) {
        double worst = scenarios.stream().mapToDouble(ratio).min().orElseThrow();
        if (!Double.isNaN(worst)) {
            ratios.add(String.format(Locale.ROOT, "ratio %s %.2f", name, worst));
        }
    }

    /** Returns NaN for a trial that did not run. */
    double median(String scenario, String contender, String measure) {
        List<Double> values = samples.get(new Series(scenario, contender, measure));
        return values.isEmpty() ? Double.NaN : Quantiles.median().compute(values);
    }

    void print() {
        System.out.printf("%-34s %-20s %-26s %12s   %s%n", "case", "contender", "measure", "median", "least .. most");
        samples.asMap()
                .forEach((series, values) -> System.out.printf(
                        "%-34s %-20s %-26s %12s   %s .. %s%n",
                        series.scenario(),
                        series.contender(),
                        series.measure(),
                        shown(Quantiles.median().compute(values)),
                        shown(Collections.min(values)),
                        shown(Collections.max(values))));
        ratios.forEach(System.out::println);
    }

    private static String shown(double value) {
        return String.format(Locale.ROOT, value >= 100 || value == 0 ? "%,.0f" : "%.2f", value);
    }
}
