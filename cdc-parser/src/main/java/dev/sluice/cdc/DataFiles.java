package dev.sluice.cdc;

import dev.sluice.cdc.internal.FileNames;
import java.io.IOException;
import java.util.List;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveEnumerator;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;

/** Finds the files that hold changes. It judges files and not folders, since a table may itself be called {@code meta}. */
final class DataFiles extends NonSplittingRecursiveEnumerator {
    @Override
    protected void convertToSourceSplits(FileStatus file, FileSystem files, List<FileSourceSplit> found)
            throws IOException {
        if (!FileNames.isTicdcBookkeeping(file.getPath().getName())) {
            super.convertToSourceSplits(file, files, found);
        }
    }
}
