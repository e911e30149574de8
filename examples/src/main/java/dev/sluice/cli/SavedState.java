package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.sluice.examples.Checkup;
import dev.sluice.examples.Job;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.testkit.LocalFlink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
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

/** The checkpoints and savepoints of one job on one set of topics and tables, from which a local run resumes. One run holds them at a time. */
final class SavedState implements Closeable {
    private final Path folder;
    private final String modes;
    private final FileChannel lock;
    private boolean saved;

    SavedState(Job job, Settings settings, Checkup checkup) throws IOException {
        Path root = settings.find(Job.STATE_FOLDER)
                .orElse(Path.of(System.getProperty("user.home"), ".local", "state", "sluice"));
        String name = job.name() + "-"
                + Hashing.sha256()
                        .hashString(checkup.subjects().toString(), UTF_8)
                        .toString()
                        .substring(0, 12);
        folder = Files.createDirectories(root.resolve(name)).toAbsolutePath();
        modes = checkup.modes().toString();
        lock = FileChannel.open(root.resolve(name + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            lock.close();
            throw new IllegalStateException(
                    "This job is running already, with its state in " + folder + "; stop that run first");
        }
    }

    Path folder() {
        return folder;
    }

    /** Makes the job keep its checkpoints here and start from the newest, unless the user names a savepoint. Returns whether it resumes. */
    boolean configure(Configuration flink) throws IOException {
        flink.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString());
        // After a crash, an older savepoint would repeat records that exactly-once has committed since.
        flink.set(
                CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        Optional<Path> newest = flink.contains(StateRecoveryOptions.SAVEPOINT_PATH)
                ? Optional.empty()
                : LocalFlink.latestCheckpointIn(folder);
        Path savedModes = folder.resolve("modes");
        if (newest.isPresent() && !Files.readString(savedModes).equals(modes)) {
            throw new WrongSetting(
                    "The last run was saved with %s, and cannot resume with %s; use those settings, or delete %s"
                            .formatted(Files.readString(savedModes), modes, folder));
        }
        Files.writeString(savedModes, modes);
        newest.ifPresent(checkpoint -> flink.set(
                StateRecoveryOptions.SAVEPOINT_PATH, checkpoint.toUri().toString()));
        return newest.isPresent();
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

    void discard() throws IOException {
        FileUtils.deleteDirectory(folder.toFile());
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
