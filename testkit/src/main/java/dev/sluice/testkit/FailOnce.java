package dev.sluice.testkit;

import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Passes records on, and fails the job once in mid-stream: after a checkpoint that holds some records has completed, and
 * after more records have followed it. Until then it slows the stream, so that the input cannot run out first.
 */
@PublicEvolving
public final class FailOnce<T> extends RichMapFunction<T, T> implements CheckpointedFunction, CheckpointListener {
    private static final long serialVersionUID = 1L;
    private static final Set<UUID> FAILED = ConcurrentHashMap.newKeySet();
    private static final Set<UUID> RESTORED = ConcurrentHashMap.newKeySet();
    private static final int RECORDS_TO_REPLAY = 50;

    private final UUID id = UUID.randomUUID();
    private long records;
    private long firstCheckpointWithRecords = Long.MAX_VALUE;
    private long failAt = Long.MAX_VALUE;

    /** Returns the stream with this function chained to it. */
    public DataStream<T> after(DataStream<T> stream) {
        return stream.map(this, stream.getType()).setParallelism(stream.getParallelism());
    }

    /** Returns whether the job, running in this JVM, has failed and then restored from a checkpoint. */
    public boolean failedAndRestored() {
        return RESTORED.contains(id);
    }

    @Override
    public T map(T record) throws InterruptedException {
        if (!FAILED.contains(id)) {
            if (++records >= failAt && FAILED.add(id)) {
                throw new IllegalStateException("The failure that this test asked for");
            }
            Thread.sleep(1);
        }
        return record;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        if (records > 0) {
            firstCheckpointWithRecords = Math.min(firstCheckpointWithRecords, context.getCheckpointId());
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) {
        if (checkpoint >= firstCheckpointWithRecords) {
            failAt = Math.min(failAt, records + RECORDS_TO_REPLAY);
        }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        // Flink tells only an operator with state that it was restored.
        context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("marker", Types.BOOLEAN))
                .update(List.of(true));
        if (context.isRestored() && FAILED.contains(id)) {
            RESTORED.add(id);
        }
    }
}
