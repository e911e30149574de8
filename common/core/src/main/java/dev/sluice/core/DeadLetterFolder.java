package dev.sluice.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;

/**
 * Keeps dead letters as JSON lines in a folder of any file system that Flink reaches. Each flush adds one file, which
 * gets its {@code .jsonl} name only once it is whole and durable.
 */
@PublicEvolving
public final class DeadLetterFolder implements DeadLetterDestination {
    private static final long serialVersionUID = 1L;
    private static final String SUFFIX = ".jsonl";
    private static final int MAX_BUFFERED_BYTES = 4 << 20;

    private final String folder;

    private DeadLetterFolder(String folder) {
        this.folder = folder;
    }

    /** Returns the destination at a path or URI. On a cluster, name storage that outlives a TaskManager. */
    public static DeadLetterFolder at(String folder) {
        return new DeadLetterFolder(folder);
    }

    /** Reads every letter in the folder, oldest first. */
    public List<DeadLetter> read() throws IOException {
        Path path = new Path(folder);
        FileSystem files = path.getFileSystem();
        List<DeadLetter> letters = new ArrayList<>();
        for (FileStatus file : files.exists(path) ? files.listStatus(path) : new FileStatus[0]) {
            if (file.getPath().getName().endsWith(SUFFIX)) {
                try (BufferedReader lines =
                        new BufferedReader(new InputStreamReader(files.open(file.getPath()), UTF_8))) {
                    lines.lines()
                            .filter(line -> !line.isBlank())
                            .map(DeadLetter::fromJson)
                            .forEach(letters::add);
                }
            }
        }
        letters.sort(Comparator.comparing(DeadLetter::time));
        return letters;
    }

    @Override
    public DeadLetterDestination.Writer open() throws IOException {
        Path path = new Path(folder);
        FileSystem files = path.getFileSystem();
        if (!files.mkdirs(path)) {
            throw new IOException(
                    "Cannot create the dead-letter folder " + folder + "; name one that the job may write");
        }
        return new DeadLetterDestination.Writer() {
            private final ByteArrayOutputStream buffered = new ByteArrayOutputStream();

            @Override
            public void write(DeadLetter letter) throws IOException {
                buffered.write((letter.toJson() + "\n").getBytes(UTF_8));
                if (buffered.size() >= MAX_BUFFERED_BYTES) {
                    flush();
                }
            }

            @Override
            public void flush() throws IOException {
                if (buffered.size() == 0) {
                    return;
                }
                String name = System.currentTimeMillis() + "-" + UUID.randomUUID();
                Path unfinished = new Path(path, "." + name);
                try (FSDataOutputStream out = files.create(unfinished, FileSystem.WriteMode.NO_OVERWRITE)) {
                    buffered.writeTo(out);
                    out.sync();
                }
                if (!files.rename(unfinished, new Path(path, name + SUFFIX))) {
                    throw new IOException("Cannot rename " + unfinished + "; check the folder's permissions");
                }
                buffered.reset();
            }
        };
    }
}
