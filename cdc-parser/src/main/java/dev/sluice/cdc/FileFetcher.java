package dev.sluice.cdc;

import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.compression.StandardDeCompressors;
import org.apache.flink.connector.file.src.util.CheckpointedPosition;
import org.jspecify.annotations.Nullable;

/**
 * Parses files a buffer at a time. A restored file is parsed from its start, since its header and its quotes decide how
 * later lines read. Its stored position is a line and a count of that line's results, which holds even if earlier lines
 * now read differently.
 */
final class FileFetcher implements SplitReader<FileFetcher.Item, FileSourceSplit> {
    /** A change or a dead letter, and the position after it. */
    record Item(Object content, long line, long numberInLine) {}

    private final ChangeReader reader;
    private final Queue<FileSourceSplit> files = new ArrayDeque<>();
    private @Nullable InputStream stream;
    private @Nullable StreamParts parts;
    private CheckpointedPosition restored = new CheckpointedPosition(0, 0);
    private long changes;
    private long line;
    private long numberInLine;

    FileFetcher(ChangeReader reader) {
        this.reader = reader;
    }

    @Override
    public RecordsWithSplitIds<Item> fetch() throws IOException {
        FileSourceSplit file = files.element();
        if (parts == null) {
            parts = open(file);
        }
        List<Item> items = new ArrayList<>();
        parts.readNext(change -> add(change, items), letter -> add(letter, items));
        boolean ended = parts.ended();
        if (ended) {
            close();
            files.remove();
        }
        return new RecordsBySplits<>(Map.of(file.splitId(), items), ended ? Set.of(file.splitId()) : Set.of());
    }

    private StreamParts open(FileSourceSplit file) throws IOException {
        restored = file.getReaderPosition().orElse(new CheckpointedPosition(0, 0));
        changes = 0;
        line = 0;
        stream = file.path().getFileSystem().open(file.path());
        InflaterInputStreamFactory<?> compression =
                StandardDeCompressors.getDecompressorForFileName(file.path().getPath());
        if (compression != null) {
            stream = compression.create(stream);
        }
        return new StreamParts(stream, Origin.of(file.path().toString()), reader);
    }

    private void add(Object content, List<Item> items) {
        long current = reader.position().line();
        numberInLine = current == line ? numberInLine + 1 : 1;
        line = current;
        // Release 0.1.0 used Flink's own reader, which stores the number of changes instead of a line.
        boolean isNew = restored.getOffset() == CheckpointedPosition.NO_OFFSET
                ? changes >= restored.getRecordsAfterOffset()
                : line > restored.getOffset()
                        || (line == restored.getOffset() && numberInLine > restored.getRecordsAfterOffset());
        changes += content instanceof Change ? 1 : 0;
        if (isNew) {
            items.add(new Item(content, line, numberInLine));
        }
    }

    @Override
    public void handleSplitsChanges(SplitsChange<FileSourceSplit> added) {
        files.addAll(added.splits());
    }

    @Override
    public void wakeUp() {}

    @Override
    public void close() throws IOException {
        parts = null;
        if (stream != null) {
            stream.close();
            stream = null;
        }
    }
}
