package dev.sluice.cdc.internal.values;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;

/**
 * How a feed writes the values that have more than one spelling, and whether zero dates and times finer than a
 * microsecond, which Kudu cannot hold, are accepted.
 */
public record ValueFormats(
        ZoneId zone, boolean hexBinary, Map<String, String> patterns, boolean zeroDatesAreNull, boolean cutFractions)
        implements Serializable {}
