package dev.sluice.sink;

import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.kudu.KuduCluster;
import java.io.Serializable;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What {@link KuduSinkBuilder} hands to each subtask. */
record WriterSettings(
        KuduCluster kudu,
        long maxBatchRows,
        long maxBatchBytes,
        long maxCellBytes,
        Duration flushInterval,
        Duration retryFor,
        DeadLetterQueue.Policy badRows,
        @Nullable String versionColumn,
        boolean anyOrder)
        implements Serializable {
    static final String STAGE = "kudu-sink";

    boolean checksOrder() {
        return versionColumn == null && !anyOrder;
    }
}
