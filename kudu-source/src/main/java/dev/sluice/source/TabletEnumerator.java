package dev.sluice.source;

import com.google.common.primitives.Ints;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SplitsAssignment;
import org.jspecify.annotations.Nullable;

/** Hands a scan's tablets to the readers that ask. */
final class TabletEnumerator implements SplitEnumerator<TabletSplit, List<TabletSplit>> {
    private static final int MAX_SPLITS_PER_REQUEST = 4;

    private final SplitEnumeratorContext<TabletSplit> context;
    private final Callable<List<TabletSplit>> initialSplits;
    private final Deque<TabletSplit> unassigned = new ArrayDeque<>();

    TabletEnumerator(SplitEnumeratorContext<TabletSplit> context, Callable<List<TabletSplit>> initialSplits) {
        this.context = context;
        this.initialSplits = initialSplits;
    }

    /** Plans the scan. It blocks the coordinator's thread, so that no checkpoint is taken before the splits exist. */
    @Override
    public void start() {
        try {
            unassigned.addAll(initialSplits.call());
        } catch (Exception e) {
            throw new IllegalStateException("Could not plan the scan: " + e.getMessage(), e);
        }
    }

    @Override
    public void handleSplitRequest(int subtask, @Nullable String host) {
        if (!context.registeredReaders().containsKey(subtask)) {
            return;
        }
        if (unassigned.isEmpty()) {
            context.signalNoMoreSplits(subtask);
            return;
        }
        // A reader gets no more than its share, so that the readers that ask later have work too.
        int count = Ints.constrainToRange(unassigned.size() / context.currentParallelism(), 1, MAX_SPLITS_PER_REQUEST);
        context.assignSplits(new SplitsAssignment<>(
                Map.of(subtask, Stream.generate(unassigned::remove).limit(count).toList())));
    }

    @Override
    public void addSplitsBack(List<TabletSplit> splits, int subtask) {
        unassigned.addAll(splits);
    }

    @Override
    public List<TabletSplit> snapshotState(long checkpoint) {
        return List.copyOf(unassigned);
    }

    @Override
    public void addReader(int subtask) {}

    @Override
    public void close() {}
}
