package dev.sluice.testkit;

import com.google.common.base.Joiner;
import dev.sluice.local.JobMetrics;
import org.apache.flink.annotation.PublicEvolving;

/** Reads the metrics of jobs that ran in this JVM, in an environment that was given {@link #setting()}. */
@PublicEvolving
public final class TestMetrics extends JobMetrics {
    /** Returns the settings for {@link LocalFlink#environment}, one on each line. */
    public String setting() {
        return Joiner.on('\n').withKeyValueSeparator('=').join(reporterOptions());
    }
}
