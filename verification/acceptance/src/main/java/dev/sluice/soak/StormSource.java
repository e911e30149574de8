package dev.sluice.soak;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.Change;
import dev.sluice.core.internal.SingleReaderSource;
import dev.sluice.core.internal.SingleReaderSource.Bookmark;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;

/** Emits a {@link StormFeed} as fast as the job takes it, to a job in this JVM. A restore rewinds it as Kafka would be. */
final class StormSource extends SingleReaderSource<Change> {
    private static final long serialVersionUID = 1L;
    private static final Map<UUID, Control> CONTROLS = new ConcurrentHashMap<>();

    /** What the storm and the running reader tell each other. */
    static final class Control {
        final StormFeed feed;
        final AtomicInteger attempts = new AtomicInteger();
        final AtomicInteger failuresAsked = new AtomicInteger();
        final AtomicInteger failuresDone = new AtomicInteger();

        /** The offset after the furthest change that any attempt has emitted. */
        volatile long furthest;

        /** Makes the input end at {@link #furthest}. */
        volatile boolean ending;

        private Control(StormFeed feed) {
            this.feed = feed;
        }
    }

    private final UUID id = UUID.randomUUID();

    StormSource(StormFeed feed) {
        CONTROLS.put(id, new Control(feed));
    }

    Control control() {
        return requireNonNull(CONTROLS.get(id));
    }

    @Override
    public SourceReader<Change, Bookmark> createReader(SourceReaderContext context) {
        return new Reader(control());
    }

    private static final class Reader implements SourceReader<Change, Bookmark> {
        private final Control control;
        private final int attempt;
        private long offset;

        Reader(Control control) {
            this.control = control;
            attempt = control.attempts.incrementAndGet();
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Change> out) {
            if (control.failuresDone.get() < control.failuresAsked.get()) {
                control.failuresDone.incrementAndGet();
                throw new IllegalStateException("The failure that the storm asked for");
            }
            if (offset == control.furthest) {
                if (control.ending) {
                    return InputStatus.END_OF_INPUT;
                }
                control.furthest = offset + 1;
            }
            out.collect(control.feed.changeAt(offset++, attempt));
            return InputStatus.MORE_AVAILABLE;
        }

        @Override
        public List<Bookmark> snapshotState(long checkpoint) {
            return List.of(new Bookmark("offset", offset));
        }

        @Override
        public void addSplits(List<Bookmark> restored) {
            offset = restored.get(0).value();
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return CompletableFuture.completedFuture(null);
        }

        @Override
        public void start() {}

        @Override
        public void notifyNoMoreSplits() {}

        @Override
        public void close() {}
    }
}
