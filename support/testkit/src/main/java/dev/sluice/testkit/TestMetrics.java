package dev.sluice.testkit;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Reads the metrics of jobs that ran in this JVM, in an environment that was given {@link #setting()}. */
public final class TestMetrics {
    private record Reported(String name, Metric metric, AtomicBoolean removed) {}

    private static final Map<String, Queue<Reported>> METRICS = new ConcurrentHashMap<>();

    private final String id = Names.unique("metrics");

    /** Returns the settings for {@link LocalFlink#environment}, one on each line. */
    public String setting() {
        return "metrics.reporter.%1$s.factory.class=%2$s\nmetrics.reporter.%1$s.id=%1$s"
                .formatted(id, Reporters.class.getName());
    }

    /** Returns the sum of the counters or gauges of this name, over all operators, subtasks and attempts. */
    public long sum(String name) {
        return sum(reported -> reported.name().equals(name));
    }

    /** Like {@link #sum}, but only over what still runs. */
    public long current(String name) {
        return sum(
                reported -> reported.name().equals(name) && !reported.removed().get());
    }

    private long sum(Predicate<Reported> wanted) {
        return METRICS.getOrDefault(id, new ArrayDeque<>()).stream()
                .filter(wanted)
                .map(Reported::metric)
                .mapToLong(metric -> metric instanceof Counter counter
                        ? counter.getCount()
                        : ((Number) ((Gauge<?>) metric).getValue()).longValue())
                .sum();
    }

    /** Flink finds this as a service. */
    @Internal
    public static final class Reporters implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties settings) {
            Queue<Reported> metrics =
                    METRICS.computeIfAbsent(settings.getProperty("id"), key -> new ConcurrentLinkedQueue<>());
            return new MetricReporter() {
                @Override
                public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
                    metrics.add(new Reported(name, metric, new AtomicBoolean()));
                }

                @Override
                public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
                    metrics.stream()
                            .filter(reported -> reported.metric() == metric)
                            .forEach(reported -> reported.removed().set(true));
                }

                @Override
                public void open(MetricConfig config) {}

                @Override
                public void close() {}
            };
        }
    }
}
