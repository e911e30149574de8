package dev.sluice.dimension;

import org.apache.flink.annotation.PublicEvolving;

/** Where a dimension's rows are held. */
@PublicEvolving
public enum Placement {
    /** One copy and one scan per TaskManager, and nothing in checkpoints. */
    SHARED,
    /**
     * One scan for the whole job, and a copy in each subtask's broadcast state, from which a restore serves while Kudu
     * is down.
     */
    BROADCAST,
    /** The stream is shuffled by key, and each subtask scans the table but keeps only its own keys. */
    PARTITIONED
}
