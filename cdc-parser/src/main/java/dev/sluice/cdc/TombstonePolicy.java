package dev.sluice.cdc;

/** What to do with a Kafka message that has no value. */
public enum TombstonePolicy {
    /** Counts it and changes nothing, which is right where the feed's own delete is sure to be read as well. */
    SKIP,
    /** Deletes the row that the message's key names. On a compacted topic, the tombstone may be all that is left of a delete. */
    DELETE
}
