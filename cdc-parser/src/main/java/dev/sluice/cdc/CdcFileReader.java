package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.cdc.internal.FileNames;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.RecordEmitter;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitState;
import org.apache.flink.util.IOUtils;

/**
 * Emits the changes of one file after another. Files are parsed ahead on another thread, but a dead letter is written
 * only when its turn comes here, so a restore repeats no letter from before its checkpoint.
 */
final class CdcFileReader
        extends SingleThreadMultiplexSourceReaderBase<
                FileFetcher.Item, Change, FileSourceSplit, FileSourceSplitState<FileSourceSplit>> {
    private final ChangeReader reader;
    private final DeadLetterQueue deadLetters;
    /** The path of the file that was begun last, for each {@link FileNames#seriesOf series}. */
    private final Map<String, String> latestFiles = new HashMap<>();

    CdcFileReader(ChangeReader reader, DeadLetterQueue deadLetters, SourceReaderContext context) {
        super(() -> new FileFetcher(reader), emitter(deadLetters), context.getConfiguration(), context);
        this.reader = reader;
        this.deadLetters = deadLetters;
        reader.reportTo(context.metricGroup());
    }

    private static RecordEmitter<FileFetcher.Item, Change, FileSourceSplitState<FileSourceSplit>> emitter(
            DeadLetterQueue deadLetters) {
        return (item, out, file) -> {
            if (item.content() instanceof Change change) {
                out.collect(change);
            } else {
                deadLetters.accept((DeadLetter) item.content());
            }
            file.setPosition(item.line(), item.numberInLine());
        };
    }

    @Override
    public void start() {
        if (getNumberOfCurrentlyAssignedSplits() == 0) {
            context.sendSplitRequest();
        }
    }

    @Override
    public void addSplits(List<FileSourceSplit> splits) {
        splits.stream().filter(FolderMemory::isStoredIn).map(FolderMemory::of).forEach(memory -> {
            reader.restoreKnownColumns(memory.columns());
            latestFiles.putAll(memory.latestFiles());
        });
        splits.stream().filter(split -> !FolderMemory.isStoredIn(split)).forEach(this::begin);
    }

    private void begin(FileSourceSplit file) {
        String path = file.path().toString();
        String series = FileNames.seriesOf(path);
        String latest = latestFiles.get(series);
        if (latest == null || !FileNames.mustPrecede(path, latest)) {
            latestFiles.put(series, path);
            super.addSplits(List.of(file));
            return;
        }
        // The file is refused only if it still exists, since a checkpoint may list one
        // that the user has since removed.
        checkState(
                !exists(file),
                "%s belongs before %s, which has been read already, so it could undo newer changes. Remove it, or rename it to come last, and resume",
                path,
                latest);
        context.sendSplitRequest();
    }

    private static boolean exists(FileSourceSplit file) {
        try {
            return file.path().getFileSystem().exists(file.path());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot look for " + file.path(), e);
        }
    }

    @Override
    protected void onSplitFinished(Map<String, FileSourceSplitState<FileSourceSplit>> finished) {
        flushDeadLetters();
        context.sendSplitRequest();
    }

    @Override
    public List<FileSourceSplit> snapshotState(long checkpoint) {
        flushDeadLetters();
        List<FileSourceSplit> splits = new ArrayList<>(super.snapshotState(checkpoint));
        splits.add(new FolderMemory(reader.knownColumns(), latestFiles).toSplit());
        return splits;
    }

    private void flushDeadLetters() {
        try {
            deadLetters.flush();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the dead letters", e);
        }
    }

    @Override
    protected FileSourceSplitState<FileSourceSplit> initializedState(FileSourceSplit file) {
        return new FileSourceSplitState<>(file);
    }

    @Override
    protected FileSourceSplit toSplitType(String id, FileSourceSplitState<FileSourceSplit> file) {
        return file.toFileSourceSplit();
    }

    @Override
    public void close() throws Exception {
        // Disconnecting first ends the fetcher's retries during an outage, so that it can be stopped.
        reader.disconnect();
        IOUtils.closeAll(super::close, reader, deadLetters);
    }
}
