package dev.sluice.cdc;

import dev.sluice.cdc.internal.FileNames;
import dev.sluice.core.Change;
import dev.sluice.core.internal.Checks;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.impl.StreamFormatAdapter;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.src.reader.StreamFormat;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * Reads change files one after another, in the {@link #ORDER} in which they were written. Needs
 * {@code flink-connector-files}.
 */
@PublicEvolving
public final class CdcFiles {
    /**
     * Orders paths as their files are read: a DMS full load, then DMS change files by their time, then other files by
     * path. In a path, a number counts by its value, so {@code part-9} precedes {@code part-10}.
     */
    public static final Comparator<String> ORDER = Comparator.comparing(FileNames::sortKey);

    /** Flink does not tell a format which file it reads, so the name travels in the reader's configuration. */
    static final String CURRENT_FILE = "sluice.current-file";
    /**
     * The reader's configuration also carries how many changes a restore skips. Their dead letters are already written.
     */
    static final String RESTORED_CHANGES = "sluice.restored-changes";

    private CdcFiles() {}

    /** Reads a file, or the files in and below a folder, and ends. */
    public static DataStreamSource<Change> read(StreamExecutionEnvironment env, CdcParser parser, String path) {
        return add(env, parser, path, null);
    }

    /**
     * Reads the files in and below a folder, and looks for new ones at this interval. A file fails the job if it
     * changes after it was read, or appears after its successor was.
     */
    public static DataStreamSource<Change> watch(
            StreamExecutionEnvironment env, CdcParser parser, String path, Duration interval) {
        return add(env, parser, path, Checks.positive("The interval between looks at a folder", interval));
    }

    /** Returns the files that {@link #read} would read, in order. Hidden files and TiCDC's indexes are left out. */
    public static List<FileSourceSplit> list(Path path) throws IOException {
        return new FileQueue(new DataFiles().enumerateSplits(new Path[] {path}, 1)).remainingSplits();
    }

    /**
     * Returns the parser as a format for a {@code FileSource} of your own. Its errors name the line; see
     * {@link #naming} for the file.
     */
    public static SimpleStreamFormat<Change> format(CdcParser parser) {
        return new CdcFileFormat(parser);
    }

    /**
     * Wraps {@link #format}, or a format built on it, so that it knows its file and its checkpoint: errors name the
     * file, a DMS full load is recognized, and a restore does not repeat earlier dead letters.
     */
    public static <T> BulkFormat<T, FileSourceSplit> naming(StreamFormat<T> format) {
        return new Named<>(new StreamFormatAdapter<>(format));
    }

    private static DataStreamSource<Change> add(
            StreamExecutionEnvironment env, CdcParser parser, String path, @Nullable Duration watchInterval) {
        DataStreamSource<Change> changes = env.fromSource(
                new CdcFileSource(parser, new Path(path), watchInterval),
                WatermarkStrategy.noWatermarks(),
                "Files in " + path);
        changes.forceNonParallel();
        return changes;
    }

    private record Named<T>(StreamFormatAdapter<T> format) implements BulkFormat<T, FileSourceSplit> {
        @Override
        public BulkFormat.Reader<T> createReader(Configuration config, FileSourceSplit file) throws IOException {
            return format.createReader(naming(file, config), file);
        }

        @Override
        public BulkFormat.Reader<T> restoreReader(Configuration config, FileSourceSplit file) throws IOException {
            return format.restoreReader(naming(file, config), file);
        }

        @Override
        public boolean isSplittable() {
            return false;
        }

        @Override
        public TypeInformation<T> getProducedType() {
            return format.getProducedType();
        }

        private static Configuration naming(FileSourceSplit file, Configuration config) {
            Configuration named = new Configuration(config);
            named.setString(CURRENT_FILE, file.path().toString());
            file.getReaderPosition()
                    .ifPresent(position ->
                            named.setString(RESTORED_CHANGES, Long.toString(position.getRecordsAfterOffset())));
            return named;
        }
    }
}
