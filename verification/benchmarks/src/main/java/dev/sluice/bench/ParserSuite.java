package dev.sluice.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** The parser beside {@code String.split}, FastCSV and univocity, under JMH. Each run is one measured iteration. */
final class ParserSuite {
    private static final TimeValue ITERATION = TimeValue.milliseconds(250);
    private static final int WARM_UPS = 5;

    private ParserSuite() {}

    static void run(Session session) throws RunnerException {
        for (boolean quoted : new boolean[] {false, true}) {
            List<String> peers = quoted ? List.of("fastcsv", "univocity") : List.of("split", "fastcsv", "univocity");
            List<String> scenarios = new ArrayList<>();
            for (List<String> shape : Lists.cartesianProduct(
                    List.of("9", "100"), List.of("ascii", "chinese"), List.of("|", "|@|"), List.of("1", "500"))) {
                String scenario = String.format(
                        "%s-%s-%s-x%s%s",
                        shape.get(0), shape.get(1), shape.get(2), shape.get(3), quoted ? "-quoted" : "");
                scenarios.add(scenario);
                for (String contender :
                        Iterables.concat(quoted ? List.of("sluice") : List.of("sluice", "sluice-strings"), peers)) {
                    if (session.wants(scenario, contender)) {
                        measure(session, scenario, contender, shape, quoted);
                    }
                }
            }
            session.results.ratio(
                    quoted ? "parser-quoted-vs-fastest" : "parser-vs-fastest",
                    scenarios,
                    "lines/s",
                    "sluice",
                    peers.toArray(String[]::new));
        }
    }

    private static void measure(Session session, String scenario, String contender, List<String> shape, boolean quoted)
            throws RunnerException {
        var options = new OptionsBuilder()
                .include(ParserBenchmark.class.getName())
                .param("fields", shape.get(0))
                .param("text", shape.get(1))
                .param("delimiter", shape.get(2))
                .param("lines", shape.get(3))
                .param("quoted", Boolean.toString(quoted))
                .param("contender", contender)
                .param("seed", Long.toString(session.seed))
                .forks(1)
                .jvmArgsAppend("-Xms1g", "-Xmx1g")
                .warmupIterations(WARM_UPS)
                .warmupTime(ITERATION)
                .measurementIterations(session.runs)
                .measurementTime(ITERATION)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        int lines = Integer.parseInt(shape.get(3));
        for (BenchmarkResult fork : new Runner(options.build()).runSingle().getBenchmarkResults()) {
            for (IterationResult iteration : fork.getIterationResults()) {
                session.results.add(
                        scenario,
                        contender,
                        "lines/s",
                        iteration.getPrimaryResult().getScore() * lines);
                session.results.add(
                        scenario,
                        contender,
                        "bytes/line",
                        requireNonNull(iteration.getSecondaryResults().get("gc.alloc.rate.norm"))
                                        .getScore()
                                / lines);
            }
        }
        System.err.printf(
                Locale.ROOT,
                "%s/%s: %,.0f lines/s%n",
                scenario,
                contender,
                session.results.median(scenario, contender, "lines/s"));
    }
}
