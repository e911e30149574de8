package dev.sluice.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * An unbounded source with a single reader. The reader checkpoints its position as a {@link Bookmark}, so there are no
 * splits to assign.
 */
public abstract class SingleReaderSource<T>
        implements Source<T, SingleReaderSource.Bookmark, SingleReaderSource.Bookmark> {
    private static final long serialVersionUID = 1L;

    /** A named number that the reader gets back after a restore. */
    public record Bookmark(String name, long value) implements SourceSplit {
        @Override
        public String splitId() {
            return "bookmark";
        }
    }

    @Override
    public final Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public final SplitEnumerator<Bookmark, Bookmark> createEnumerator(SplitEnumeratorContext<Bookmark> context) {
        return new NoSplits();
    }

    @Override
    public final SplitEnumerator<Bookmark, Bookmark> restoreEnumerator(
            SplitEnumeratorContext<Bookmark> context, Bookmark unused) {
        return new NoSplits();
    }

    @Override
    public final SimpleVersionedSerializer<Bookmark> getSplitSerializer() {
        return new BookmarkSerializer();
    }

    @Override
    public final SimpleVersionedSerializer<Bookmark> getEnumeratorCheckpointSerializer() {
        return new BookmarkSerializer();
    }

    private static final class NoSplits implements SplitEnumerator<Bookmark, Bookmark> {
        @Override
        public Bookmark snapshotState(long checkpoint) {
            return new Bookmark("", 0);
        }

        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Bookmark> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public void close() {}
    }

    private static final class BookmarkSerializer implements SimpleVersionedSerializer<Bookmark> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(Bookmark bookmark) {
            return Bytes.concat(
                    Longs.toByteArray(bookmark.value()), bookmark.name().getBytes(UTF_8));
        }

        @Override
        public Bookmark deserialize(int version, byte[] bytes) {
            return new Bookmark(
                    new String(bytes, Long.BYTES, bytes.length - Long.BYTES, UTF_8), Longs.fromByteArray(bytes));
        }
    }
}
