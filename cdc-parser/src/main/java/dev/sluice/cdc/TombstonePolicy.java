package dev.sluice.cdc;

import org.apache.flink.annotation.PublicEvolving;

/** What to do with a Kafka message that has no value. */
@PublicEvolving
public enum TombstonePolicy {
    /** Fails the job, even with dead letters, so that the user chooses one of the others. This is the default. */
    FAIL,
    /** Counts it and changes nothing, which is right where the feed's own delete is sure to be read as well. */
    SKIP,
    /**
     * Deletes the row that the message's key names. On a compacted topic, the tombstone may be all that is left of a
     * delete.
     */
    DELETE
}
