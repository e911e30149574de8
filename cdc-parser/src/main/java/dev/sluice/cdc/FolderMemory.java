package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.gson.Gson;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;

/**
 * The state of a {@link CdcFileReader} other than its position in a file. Splits are the only state that Flink lets a
 * source's reader keep, so this is stored as one: JSON, in place of the split's host names. The components' names are
 * part of that format.
 */
record FolderMemory(Map<String, List<String>> columns, Map<String, String> latestFiles) {
    private static final String ID_PREFIX = "sluice-folder-memory-";
    private static final String VERSIONED_ID = ID_PREFIX + 1;
    /** Flink stores a host name in at most 64 KiB. */
    private static final Splitter PIECES = Splitter.fixedLength(16_000);

    private static final Gson JSON = new Gson();

    static boolean isStoredIn(FileSourceSplit split) {
        return split.splitId().startsWith(ID_PREFIX);
    }

    static FolderMemory of(FileSourceSplit split) {
        checkState(
                split.splitId().equals(VERSIONED_ID),
                "The file source's state has the format %s; resume with a newer Sluice",
                split.splitId());
        return JSON.fromJson(String.join("", split.hostnames()), FolderMemory.class);
    }

    FileSourceSplit toSplit() {
        String[] pieces = PIECES.splitToStream(JSON.toJson(this)).toArray(String[]::new);
        return new FileSourceSplit(VERSIONED_ID, new Path("/"), 0, 0, 0, 0, pieces);
    }
}
