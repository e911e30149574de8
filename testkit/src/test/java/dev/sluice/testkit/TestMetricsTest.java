package dev.sluice.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import dev.sluice.local.JobMetrics;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TestMetricsTest {
    private final TestMetrics metrics = new TestMetrics();
    private final MetricGroup group = new UnregisteredMetricsGroup();
    private MetricReporter reporter;

    @BeforeEach
    void openTheReporter() {
        Properties settings = new Properties();
        settings.setProperty("id", Iterables.getLast(Splitter.on('=').split(metrics.setting())));
        reporter = new JobMetrics.Reporters().createMetricReporter(settings);
    }

    /** Returns what stands for the operator of an attempt that has ended. */
    private WeakReference<AtomicLong> endedAttempt() {
        AtomicLong operator = new AtomicLong();
        Gauge<Long> gauge = operator::get;
        reporter.notifyOfAddedMetric(gauge, "rows", group);
        operator.set(5);
        reporter.notifyOfRemovedMetric(gauge, "rows", group);
        return new WeakReference<>(operator);
    }

    @Test
    void anEndedAttemptLeavesItsCountButNotItsOperator() {
        WeakReference<AtomicLong> operator = endedAttempt();
        reporter.notifyOfAddedMetric((Gauge<Long>) () -> 2L, "rows", group);

        Await.until("the operator is collected", Duration.ofSeconds(20), () -> {
            System.gc();
            return operator.refersTo(null);
        });

        assertThat(metrics.sum("rows")).isEqualTo(7);
        assertThat(metrics.current("rows")).isEqualTo(2);
    }

    @Test
    void aGaugeThatIsBrokenOrNoNumberEndsWithoutHarm() {
        Gauge<String> text = () -> "text";
        Gauge<Long> broken = () -> {
            throw new IllegalStateException("closed");
        };
        reporter.notifyOfAddedMetric(text, "other", group);
        reporter.notifyOfAddedMetric(broken, "other", group);

        reporter.notifyOfRemovedMetric(text, "other", group);
        reporter.notifyOfRemovedMetric(broken, "other", group);

        assertThat(metrics.sum("other")).isZero();
    }
}
