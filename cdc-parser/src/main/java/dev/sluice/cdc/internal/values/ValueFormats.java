package dev.sluice.cdc.internal.values;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;

/** How a feed writes the values that have more than one spelling, and which of those that Kudu cannot hold are let in. */
public record ValueFormats(
        ZoneId zone, boolean hexBinary, Map<String, String> patterns, boolean zeroDatesAreNull, boolean cutFractions)
        implements Serializable {}
