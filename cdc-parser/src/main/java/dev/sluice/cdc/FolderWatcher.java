package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkState;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Hands a folder's files to the one reader as they appear, and fails the job if one changes afterwards. Flink's own
 * enumerator remembers only paths, so it would silently leave out the rest of a file that was read while it was being
 * written.
 *
 * <p>The state has Flink's format. Beside the files that wait, it holds a split with the id {@link #READ_ID} for the
 * size and time of each file that was handed out.
 */
final class FolderWatcher implements SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> {
    private static final String READ_ID_PREFIX = "sluice-read-file-";
    private static final String READ_ID = READ_ID_PREFIX + 1;
    private static final int READER = 0;

    private final SplitEnumeratorContext<FileSourceSplit> context;
    private final Path folder;
    private final Duration interval;
    private final DataFiles files = new DataFiles();
    private final FileQueue queue = new FileQueue(List.of());
    private final Map<Path, FileSourceSplit> waiting = new HashMap<>();
    private final Map<Path, FileSourceSplit> read = new HashMap<>();

    /**
     * The files that Flink's own enumerator handed out. It stored no sizes, so each is assumed unchanged when it is
     * next listed.
     */
    private final Set<Path> readAtUnknownSize;

    private boolean readerIsIdle;

    FolderWatcher(
            SplitEnumeratorContext<FileSourceSplit> context,
            Path folder,
            Duration interval,
            PendingSplitsCheckpoint<FileSourceSplit> state) {
        this.context = context;
        this.folder = folder;
        this.interval = interval;
        for (FileSourceSplit file : state.getSplits()) {
            if (file.splitId().startsWith(READ_ID_PREFIX)) {
                checkState(
                        file.splitId().equals(READ_ID),
                        "The file source's state has the format %s; resume with a newer Sluice",
                        file.splitId());
                read.put(file.path(), file);
            } else {
                enqueue(file);
            }
        }
        readAtUnknownSize = new HashSet<>(state.getAlreadyProcessedPaths());
        readAtUnknownSize.removeAll(waiting.keySet());
    }

    @Override
    public void start() {
        context.callAsync(this::list, this::compareWith, 0, interval.toMillis());
    }

    private Collection<FileSourceSplit> list() throws IOException {
        return files.enumerateSplits(new Path[] {folder}, 1);
    }

    private void compareWith(Collection<FileSourceSplit> listing, @Nullable Throwable failure) {
        if (failure != null) {
            // A listing fails if a file is renamed meanwhile. The next one finds all that this one missed.
            LoggerFactory.getLogger(FolderWatcher.class).error("Cannot list the files in {}", folder, failure);
            return;
        }
        for (FileSourceSplit file : listing) {
            if (readAtUnknownSize.remove(file.path())) {
                noteAsRead(file);
            } else if (read.containsKey(file.path())) {
                checkState(
                        isUnchanged(read.get(file.path()), file),
                        "%s has changed since it was read. Rename it to come last, so that it is read again, or remove it if its lines are the same, and resume."
                                + " Write each file under a name that starts with a dot, and rename it once it is whole",
                        file.path());
            } else if (!isUnchanged(waiting.get(file.path()), file)) {
                enqueue(file);
            }
        }
        assign();
    }

    private static boolean isUnchanged(@Nullable FileSourceSplit earlier, FileSourceSplit now) {
        return earlier != null
                && earlier.fileSize() == now.fileSize()
                && earlier.fileModificationTime() == now.fileModificationTime();
    }

    private void enqueue(FileSourceSplit file) {
        read.remove(file.path());
        waiting.put(file.path(), file);
        queue.addSplits(List.of(file));
    }

    private void noteAsRead(FileSourceSplit file) {
        waiting.remove(file.path());
        read.put(file.path(), asRead(file));
    }

    /** Returns the stored form of a file that was handed out. */
    static FileSourceSplit asRead(FileSourceSplit file) {
        return new FileSourceSplit(READ_ID, file.path(), 0, 0, file.fileModificationTime(), file.fileSize());
    }

    private void assign() {
        if (readerIsIdle && context.registeredReaders().containsKey(READER)) {
            queue.getNext(null).ifPresent(file -> {
                readerIsIdle = false;
                noteAsRead(file);
                context.assignSplit(file, READER);
            });
        }
    }

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {
        readerIsIdle = true;
        assign();
    }

    /** A reader that has restarted may have restored a file, and asks when it needs another. */
    @Override
    public void addReader(int reader) {
        readerIsIdle = false;
    }

    @Override
    public void addSplitsBack(List<FileSourceSplit> unread, int reader) {
        unread.forEach(this::enqueue);
    }

    @Override
    public PendingSplitsCheckpoint<FileSourceSplit> snapshotState(long checkpoint) {
        List<FileSourceSplit> splits = new ArrayList<>(waiting.values());
        splits.addAll(read.values());
        return PendingSplitsCheckpoint.fromCollectionSnapshot(splits, readAtUnknownSize);
    }

    @Override
    public void close() {}
}
