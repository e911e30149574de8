package dev.sluice.local;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.Internal;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** Reads the metrics of jobs that run in this JVM with the {@link #reporterOptions()}. */
@Internal
public class JobMetrics {

    /** The tallies of each instance, by its id and then the metric's name. */
    private static final Map<String, Map<String, Tally>> TALLIES = new ConcurrentHashMap<>();

    private final String id = "metrics-" + UUID.randomUUID();

    /** Returns the options that make a Flink report to this object. */
    public final Map<String, String> reporterOptions() {
        String prefix = "metrics.reporter." + id;
        return ImmutableMap.of(prefix + ".factory.class", Reporters.class.getName(), prefix + ".id", id);
    }

    /** Returns the sum of the counters or gauges of this name, over all operators, subtasks and attempts. */
    public final long sum(String name) {
        return tally(id, name).total(true);
    }

    /** Like {@link #sum}, but only over what still runs. */
    public final long current(String name) {
        return tally(id, name).total(false);
    }

    private static Tally tally(String id, String name) {
        return TALLIES.computeIfAbsent(id, key -> new ConcurrentHashMap<>()).computeIfAbsent(name, key -> new Tally());
    }

    /**
     * The metrics of one name. Only the last value of an unregistered metric is kept, since a gauge holds its operator
     * and all of that operator's memory. Gauges are read outside the lock, because they may take locks of their own.
     */
    private static final class Tally {
        /** How often each metric is registered. */
        private final IdentityHashMap<Metric, Integer> running = new IdentityHashMap<>();

        private long ended;

        synchronized void add(Metric metric) {
            running.merge(metric, 1, Integer::sum);
        }

        void end(Metric metric) {
            long last = lastValueOf(metric);
            synchronized (this) {
                if (running.containsKey(metric)) {
                    running.compute(metric, (key, count) -> count == 1 ? null : count - 1);
                    ended += last;
                }
            }
        }

        long total(boolean withEnded) {
            List<Metric> metrics = new ArrayList<>();
            long base;
            synchronized (this) {
                running.forEach((metric, count) -> metrics.addAll(Collections.nCopies(count, metric)));
                base = withEnded ? ended : 0;
            }
            return base + metrics.stream().mapToLong(Tally::valueOf).sum();
        }

        private static long lastValueOf(Metric metric) {
            try {
                return valueOf(metric);
            } catch (RuntimeException ownerIsClosed) {
                return 0;
            }
        }

        private static long valueOf(Metric metric) {
            if (metric instanceof Counter counter) {
                return counter.getCount();
            }
            return metric instanceof Gauge<?> gauge && gauge.getValue() instanceof Number number
                    ? number.longValue()
                    : 0;
        }
    }

    /** The reporter factory, which Flink loads as a service. */
    @Internal
    public static final class Reporters implements MetricReporterFactory {
        @Override
        public MetricReporter createMetricReporter(Properties settings) {
            String id = settings.getProperty("id");
            return new MetricReporter() {
                @Override
                public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
                    tally(id, name).add(metric);
                }

                @Override
                public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {
                    tally(id, name).end(metric);
                }

                @Override
                public void open(MetricConfig config) {}

                @Override
                public void close() {}
            };
        }
    }
}
