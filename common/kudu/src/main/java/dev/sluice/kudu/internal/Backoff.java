package dev.sluice.kudu.internal;

import com.google.common.base.Stopwatch;
import dev.sluice.kudu.KuduCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.util.TimeUtils;
import org.apache.kudu.client.Status;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Paces the retries of one piece of work through an outage, and ends them when the outage lasts too long. */
public final class Backoff {
    private static final Logger LOG = LoggerFactory.getLogger(Backoff.class);
    private static final long FIRST_PAUSE_MILLIS = 50;
    private static final long LONGEST_PAUSE_MILLIS = 3000;

    /** With the default timeout, a read outlasts an outage of two minutes, as the sink does. */
    private static final int TIMEOUTS_FOR_A_READ = 4;

    private final String work;
    private final Runnable onRetry;
    private final Duration limit;
    private final Stopwatch elapsed = Stopwatch.createStarted();
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    /** Starts the clock. {@code work} completes "Could not ...". */
    public Backoff(String work, Duration limit) {
        this(work, limit, () -> {});
    }

    public Backoff(String work, Duration limit, Runnable onRetry) {
        this.work = work;
        this.limit = limit;
        this.onRetry = onRetry;
    }

    /**
     * Returns the backoff for a look-up or scan. It allows several request timeouts, since noticing a hung server takes
     * a whole one.
     */
    public static Backoff forRead(String work, KuduCluster cluster) {
        return new Backoff(work, cluster.timeout().multipliedBy(TIMEOUTS_FOR_A_READ));
    }

    /** Like {@link #pauseAfter(String)}, but throws at once if the caller is not authorized, which no retry can fix. */
    public void pauseAfter(Status failure) throws IOException, InterruptedException {
        String reason = KuduErrors.withoutTrace(failure.toString());
        if (KuduErrors.isNotAuthorized(failure)) {
            throw new IOException("Kudu does not let this job %s: %s; grant it the right".formatted(work, reason));
        }
        pauseAfter(reason);
    }

    /** Waits before the next attempt, or throws if the time is up. */
    public void pauseAfter(String failure) throws IOException, InterruptedException {
        if (elapsed.elapsed().compareTo(limit) >= 0) {
            throw new IOException(
                    "Could not %s for %s: %s. Check that Kudu is healthy and reachable, or allow more time"
                            .formatted(work, TimeUtils.formatWithHighestUnit(limit), failure));
        }
        onRetry.run();
        LOG.warn("Could not {}, and will try again: {}", work, failure);
        Thread.sleep(ThreadLocalRandom.current().nextLong(pauseMillis / 2, pauseMillis));
        pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }
}
