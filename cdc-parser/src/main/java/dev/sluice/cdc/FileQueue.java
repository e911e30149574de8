package dev.sluice.cdc;

import dev.sluice.cdc.internal.FileNames;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.assigners.FileSplitAssigner;
import org.jspecify.annotations.Nullable;

/** Hands out the files that wait, in reading order. */
final class FileQueue implements FileSplitAssigner {
    private final NavigableMap<String, FileSourceSplit> waiting = new TreeMap<>();

    FileQueue(Collection<FileSourceSplit> files) {
        addSplits(files);
    }

    @Override
    public Optional<FileSourceSplit> getNext(@Nullable String host) {
        return Optional.ofNullable(waiting.pollFirstEntry()).map(Map.Entry::getValue);
    }

    @Override
    public void addSplits(Collection<FileSourceSplit> files) {
        files.forEach(file -> waiting.put(FileNames.sortKey(file.path().toString()), file));
    }

    @Override
    public List<FileSourceSplit> remainingSplits() {
        return List.copyOf(waiting.values());
    }
}
