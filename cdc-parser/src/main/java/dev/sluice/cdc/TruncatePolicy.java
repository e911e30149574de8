package dev.sluice.cdc;

import org.apache.flink.annotation.PublicEvolving;

/** What to do with a truncate. It cannot be applied, because changes are ordered by key and a truncate has none. */
@PublicEvolving
public enum TruncatePolicy {
    /** Fails the job, even one that keeps dead letters. */
    FAIL,
    /** Treats it as a bad line. */
    DEAD_LETTER,
    /** Counts it as a skipped line, and leaves the table's rows. */
    SKIP
}
