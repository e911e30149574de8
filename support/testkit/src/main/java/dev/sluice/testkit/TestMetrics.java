package dev.sluice.testkit;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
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
    private static final Map<String, Queue<Map.Entry<String, Metric>>> METRICS = new ConcurrentHashMap<>();

    private final String id = Names.unique("metrics");

    /** Returns the settings for {@link LocalFlink#environment}, one on each line. */
    public String setting() {
        return "metrics.reporter.%1$s.factory.class=%2$s\nmetrics.reporter.%1$s.id=%1$s"
                .formatted(id, Reporters.class.getName());
    }

    /** Returns the sum of the counters or gauges of this name, over all operators, subtasks and attempts. */
    public long sum(String name) {
        return METRICS.getOrDefault(id, new ArrayDeque<>()).stream()
                .filter(entry -> entry.getKey().equals(name))
                .map(Map.Entry::getValue)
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
            Queue<Map.Entry<String, Metric>> metrics =
                    METRICS.computeIfAbsent(settings.getProperty("id"), key -> new ConcurrentLinkedQueue<>());
            return new MetricReporter() {
                @Override
                public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
                    metrics.add(Map.entry(name, metric));
                }

                @Override
                public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

                @Override
                public void open(MetricConfig config) {}

                @Override
                public void close() {}
            };
        }
    }
}
