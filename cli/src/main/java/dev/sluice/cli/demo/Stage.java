package dev.sluice.cli.demo;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.joining;

import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Settings;
import dev.sluice.testkit.Difference;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestMetrics;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.apache.flink.core.execution.JobClient;

/** What the demo's scenes share: starting a job on the local servers, following it, and judging its result. */
record Stage(LocalServers servers, TestMetrics metrics) {
    private static final int SHOWN_ROWS = 5;

    Stage(LocalServers servers) {
        this(servers, new TestMetrics());
    }

    /** Starts a job at parallelism 2 on a topic, whose name is also the group's. */
    JobClient start(Job job, String topic, String... settings) throws Exception {
        Stream<String> common = Stream.of(
                "kafka.servers=" + servers.kafka().servers(),
                "kafka.topic=" + topic,
                "kafka.group=" + topic,
                "job.parallelism=2");
        Stream<String> all = Stream.of(
                        common, metrics.setting().lines().map(line -> "flink." + line), Arrays.stream(settings))
                .flatMap(each -> each);
        return job.start(Settings.of(job.settings(), all.toArray(String[]::new)));
    }

    /** Shows progress until the job's sink has sent this many records. */
    void follow(JobClient job, long records) {
        try (ProgressBar bar = new ProgressBarBuilder()
                .setTaskName("  progress")
                .setInitialMax(records)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(250)
                .hideEta()
                .build()) {
            LocalFlink.awaitWhileRunning(
                    job,
                    "the job has written everything",
                    () -> bar.stepTo(metrics.sum("numRecordsSend")).getCurrent() >= records);
        }
    }

    static void heading(String text) {
        System.out.println("\n== " + text);
    }

    static void show(List<String> columns, Collection<? extends List<?>> rows) {
        Stream.concat(Stream.of(columns), rows.stream().limit(SHOWN_ROWS))
                .forEach(row -> System.out.println("  "
                        + row.stream()
                                .map(cell -> "%-22s".formatted(cell))
                                .collect(joining(" "))
                                .stripTrailing()));
    }

    /** Fails the demo unless both hold the same items, equally often. */
    static void compare(String what, Collection<?> actual, Collection<?> expected) {
        Difference difference = Difference.between(actual, expected);
        checkState(difference.isNone(), "%s: %s", what, difference);
        System.out.printf(Locale.ROOT, "  OK: all %,d %s are as expected%n", expected.size(), what);
    }
}
