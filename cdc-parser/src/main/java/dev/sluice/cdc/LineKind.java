package dev.sluice.cdc;

import org.apache.flink.annotation.PublicEvolving;

/** What a line's operation code says. */
@PublicEvolving
public enum LineKind {
    INSERT,
    /** Becomes an upsert if the line has every cell, and otherwise an update of a row that exists. */
    UPDATE,
    DELETE,
    /** The row as it was before the update on the next line. */
    BEFORE,
    /** Is dealt with by the {@link TruncatePolicy}. */
    TRUNCATE,
    /** Carries no change, like a heartbeat. */
    SKIP
}
