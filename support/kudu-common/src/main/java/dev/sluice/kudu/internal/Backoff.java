package dev.sluice.kudu.internal;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.TimeUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the retries of one piece of work through an outage, and ends them when the outage lasts too long. */
public final class Backoff {
    private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 3000;

    private final String work;
    private final Duration limit;
    private final Stopwatch elapsed = Stopwatch.createStarted();
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    /** Starts the clock. {@code work} completes "Could not ...". */
    public Backoff(String work, Duration limit) {
        this.work = work;
        this.limit = limit;
    }

    /** Waits before the next attempt, or throws if the time is up. */
    public void pauseAfter(String failure) throws IOException, InterruptedException {
        if (elapsed.elapsed().compareTo(limit) >= 0) {
            throw new IOException(
                    "Could not %s for %s: %s. Check that Kudu is healthy and reachable, or allow more time"
                            .formatted(work, TimeUtils.formatWithHighestUnit(limit), failure));
        }
        LOG.warn("Could not {}, and will try again: {}", work, failure);
        Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis));
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }
}
