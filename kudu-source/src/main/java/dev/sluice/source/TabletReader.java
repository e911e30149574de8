package dev.sluice.source;

import dev.sluice.core.RowBuilder;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.Tables;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SourceReaderBase;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kudu.client.RowResult;
import org.jspecify.annotations.Nullable;

/** Emits the rows of one subtask's tablets, and counts how far it is in each. */
final class TabletReader<T> extends SourceReaderBase<RowResult, T, TabletSplit, TabletReader.Progress> {
    static final class Progress {
        private final TabletSplit split;
        private long emitted;

        /**
         * The {@link RowQuery#recheck} test. It is made for each split, since a restored one may fetch other columns
         * than this job would.
         */
        private @Nullable Predicate<RowResult> passes;

        Progress(TabletSplit split) {
            this.split = split;
            emitted = split.emitted();
        }
    }

    private final boolean resumable;

    TabletReader(ScanPlan plan, KuduSource.Converter<T> converter, SourceReaderContext context) {
        super(
                new TabletFetchers(Tables.forReading(plan.kudu()), plan, context.getConfiguration()),
                emitter(plan.query(), converter),
                context.getConfiguration(),
                context);
        resumable = plan.resumable();
    }

    private static <T> RecordEmitter<RowResult, T, Progress> emitter(
            RowQuery query, KuduSource.Converter<T> converter) {
        RowBuilder row = new RowBuilder(query.columns());
        return (result, out, progress) -> {
            if (progress.passes == null) {
                progress.passes = query.recheck(result.getSchema());
            }
            if (progress.passes.test(result)) {
                out.collect(converter.convert(Scans.toRow(result, row)));
            }
            progress.emitted++;
        };
    }

    @Override
    public void start() {
        askIfIdle();
    }

    @Override
    protected void onSplitFinished(Map<String, Progress> finished) {
        askIfIdle();
    }

    private void askIfIdle() {
        if (getNumberOfCurrentlyAssignedSplits() == 0) {
            context.sendSplitRequest();
        }
    }

    @Override
    protected Progress initializedState(TabletSplit split) {
        return new Progress(split);
    }

    @Override
    protected TabletSplit toSplitType(String id, Progress progress) {
        // A restore would skip the emitted number of rows in a different order, and so lose some and repeat others.
        if (!resumable) {
            throw new SuppressRestartsException(
                    new IllegalStateException(
                            "A scan that was built with forBatchMode cannot be checkpointed; run the job in batch mode, or remove that call"));
        }
        return progress.split.withEmitted(progress.emitted);
    }
}
