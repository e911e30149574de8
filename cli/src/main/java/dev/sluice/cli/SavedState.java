package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.ConsumerGroup;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.options.WrongSetting;
import dev.sluice.local.LoopbackFlink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.FileUtils;

/**
 * The checkpoints and savepoints of one job on one set of topics and tables, from which a local run resumes. One run
 * holds them at a time.
 */
final class SavedState implements Closeable {
    private static final String MODES = "modes";

    private final Path folder;
    private final String modes;
    private final FileChannel lock;
    private boolean saved;

    SavedState(Program program, Settings settings, Checkup checkup) throws IOException {
        Path root = Files.createDirectories(root(settings)).toAbsolutePath();
        String withoutOutputs = nameFor(program, checkup.resources());
        folder = root.resolve(
                program instanceof Job job && !ConsumerGroup.isGiven(settings)
                        ? nameFor(job, List.of(checkup.resources(), job.outputs(settings)))
                        : withoutOutputs);
        modes = checkup.fixedSettings().toString();
        lock = lock(folder);
        try {
            // Release 0.1.0 named the folder without the outputs, so that jobs that picked different
            // tables of a feed shared it.
            Path former = root.resolve(withoutOutputs);
            if (Files.exists(former) && !Files.exists(folder)) {
                lock(former).close();
                Files.move(former, folder);
            }
            Files.createDirectories(folder);
        } catch (IOException | RuntimeException e) {
            lock.close();
            throw e;
        }
    }

    /** Returns the folder below which local commands keep what they must remember. */
    static Path root(Settings settings) {
        return settings.find(Program.STATE_FOLDER)
                .map(Path::of)
                .orElse(Path.of(System.getProperty("user.home"), ".local", "state", "sluice"));
    }

    private static String nameFor(Program program, Collection<?> subjects) {
        return program.name() + "-"
                + Hashing.sha256()
                        .hashString(subjects.toString(), UTF_8)
                        .toString()
                        .substring(0, 12);
    }

    private static FileChannel lock(Path folder) throws IOException {
        FileChannel lock = FileChannel.open(
                folder.resolveSibling(folder.getFileName() + ".lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new IllegalStateException(
                    "This job is running already, with its state in " + folder + "; stop that run first");
        }
        return lock;
    }

    Path folder() {
        return folder;
    }

    /** Makes the job keep its checkpoints here. */
    void configure(Configuration flink) {
        flink.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString());
        // Checkpoints are kept, since resuming from an older savepoint after a crash would repeat
        // records that exactly-once has committed since.
        flink.set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
    }

    /** Returns the newest checkpoint or savepoint here, unless the user names a savepoint. */
    Optional<String> resumePoint(Configuration flink) throws IOException {
        Optional<Path> newest = flink.contains(StateRecoveryOptions.SAVEPOINT_PATH)
                ? Optional.empty()
                : LoopbackFlink.latestCheckpointIn(folder);
        Path savedModes = folder.resolve(MODES);
        if (newest.isPresent() && !Files.readString(savedModes).equals(modes)) {
            throw new WrongSetting(
                    "The last run was saved with %s, and cannot resume with %s; use those settings, or delete %s"
                            .formatted(Files.readString(savedModes), modes, folder));
        }
        Files.writeString(savedModes, modes);
        return newest.map(checkpoint -> checkpoint.toUri().toString());
    }

    /** Stops the job with a savepoint, which replaces all earlier state. Returns false if the job is not ready for one. */
    boolean tryToStop(JobClient job) throws IOException, InterruptedException {
        String savepoint;
        try {
            savepoint = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
        } catch (ExecutionException | IllegalStateException notReadyOrEnded) {
            return false;
        }
        saved = true;
        try (Stream<Path> children = Files.list(folder)) {
            for (Path older : children.filter(child -> Files.isDirectory(child)
                            && !savepoint.endsWith(child.getFileName().toString()))
                    .toList()) {
                FileUtils.deleteDirectory(older.toFile());
            }
        }
        return true;
    }

    boolean isSaved() {
        return saved;
    }

    /** Drops the state of a job that has ended, so that the next statement of a script starts without it. */
    void clear() throws IOException {
        FileUtils.cleanDirectory(folder.toFile());
        Files.writeString(folder.resolve(MODES), modes);
    }

    void discard() throws IOException {
        FileUtils.deleteDirectory(folder.toFile());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
