package dev.sluice.cdc;

import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.file.src.AbstractFileSource;
import org.apache.flink.connector.file.src.ContinuousEnumerationSettings;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.FileSourceSplitSerializer;
import org.apache.flink.connector.file.src.PendingSplitsCheckpoint;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Flink's file source with a custom reader, since Flink gives a format neither metrics nor notice of checkpoints. It
 * stores its splits in Flink's format, so it can restore the state of Flink's own source.
 */
final class CdcFileSource extends AbstractFileSource<Change, FileSourceSplit> {
    private static final long serialVersionUID = 1L;

    private final CdcParser parser;
    private final Path path;
    private final @Nullable Duration watchInterval;

    CdcFileSource(CdcParser parser, Path path, @Nullable Duration watchInterval) {
        super(
                new Path[] {path},
                DataFiles::new,
                FileQueue::new,
                CdcFiles.naming(CdcFiles.format(parser)),
                watchInterval == null ? null : new ContinuousEnumerationSettings(watchInterval));
        this.parser = parser;
        this.path = path;
        this.watchInterval = watchInterval;
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> createEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context) {
        if (watchInterval == null) {
            return super.createEnumerator(context);
        }
        try {
            return restoreEnumerator(context, PendingSplitsCheckpoint.fromCollectionSnapshot(CdcFiles.list(path)));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot list the files in " + path, e);
        }
    }

    @Override
    public SplitEnumerator<FileSourceSplit, PendingSplitsCheckpoint<FileSourceSplit>> restoreEnumerator(
            SplitEnumeratorContext<FileSourceSplit> context, PendingSplitsCheckpoint<FileSourceSplit> state) {
        return watchInterval == null
                ? super.restoreEnumerator(context, state)
                : new FolderWatcher(context, path, watchInterval, state);
    }

    @Override
    public SourceReader<Change, FileSourceSplit> createReader(SourceReaderContext context) {
        try {
            DeadLetterQueue deadLetters = parser.badLines.open(context.metricGroup());
            return new CdcFileReader(
                    new ChangeReader(parser).open(HookContext.of(context.metricGroup())), deadLetters, context);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot open the dead-letter destination", e);
        }
    }

    @Override
    public SimpleVersionedSerializer<FileSourceSplit> getSplitSerializer() {
        return FileSourceSplitSerializer.INSTANCE;
    }
}
