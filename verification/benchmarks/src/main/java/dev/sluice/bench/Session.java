package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** One run of a suite: it starts each trial in a fresh JVM, and collects what the trial reports. */
final class Session {
    /** The peers' connector runs only on Flink 1.20, which is this module's own class path. */
    static final String FLINK_1 = System.getProperty("java.class.path");
    /** The launcher passes the examples' class path, which has Flink 2.2. */
    static final String FLINK_2 = System.getProperty("sluice.flink2")
            + File.pathSeparator
            + Splitter.on(File.pathSeparator).splitToList(FLINK_1).get(0);

    /** Returns the class path without the other side's SQL connector, which has the same name. */
    static String flink1For(String contender) {
        String other = contender.startsWith("sluice") ? "flink-connector-kudu" : "kudu-sql";
        return Splitter.on(File.pathSeparator)
                .splitToStream(FLINK_1)
                .filter(entry -> !Path.of(entry).getFileName().toString().startsWith(other))
                .collect(joining(File.pathSeparator));
    }

    final long seed;
    final int runs;
    final Results results = new Results();
    private final Pattern only;

    Session(long seed, int runs, Pattern only) {
        this.seed = seed;
        this.runs = runs;
        this.only = only;
    }

    boolean wants(String scenario, String contender) {
        return only.matcher(scenario + "/" + contender).find();
    }

    /** Runs a {@link Trial}'s main class, and gives it the seed, the contender and these parameters. */
    void run(String scenario, String contender, String classPath, String heap, Class<?> main, Map<String, ?> parameters)
            throws IOException, InterruptedException {
        if (!wants(scenario, contender)) {
            return;
        }
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of(
                "-Xms" + heap,
                "-Xmx" + heap,
                // Otherwise a short trial times page faults, which a long job meets only once.
                "-XX:+AlwaysPreTouch",
                "-cp",
                classPath,
                main.getName(),
                "seed=" + seed,
                "contender=" + contender));
        parameters.forEach((name, value) -> command.add(name + "=" + value));
        Process trial = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        List<String> reported = trial.inputReader(UTF_8)
                .lines()
                .filter(line -> line.startsWith(Trial.RESULT))
                .map(line -> line.substring(Trial.RESULT.length()))
                .toList();
        checkState(trial.waitFor() == 0, "The trial %s/%s failed", scenario, contender);
        System.err.println(scenario + "/" + contender + ": " + String.join(", ", reported));
        for (String result : reported) {
            int space = result.indexOf(' ');
            results.add(
                    scenario, contender, result.substring(space + 1), Double.parseDouble(result.substring(0, space)));
        }
    }
}
