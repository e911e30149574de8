package dev.sluice.cdc;

import java.io.Serializable;
import java.time.ZoneId;
import java.util.Map;

/** How a feed writes the values that have more than one spelling. */
record ValueFormats(ZoneId zone, boolean hexBinary, Map<String, String> patterns) implements Serializable {}
