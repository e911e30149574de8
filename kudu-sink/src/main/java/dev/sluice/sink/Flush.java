package dev.sluice.sink;

import java.time.Duration;

/**
 * One batch that has landed.
 *
 * @param changes the changes that went into it
 * @param rows the distinct keys that they folded into
 * @param bytes the size of those rows
 * @param time how long Kudu took, retries included
 */
public record Flush(long changes, long rows, long bytes, Duration time) {}
