package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.sluice.examples.Job;
import dev.sluice.examples.settings.Settings;
import dev.sluice.testkit.LocalFlink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SortedSet;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExternalizedCheckpointRetention;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.util.FileUtils;

/** The checkpoints and savepoints of one job on one set of topics and tables, from which a local run resumes. */
record SavedState(Path folder) {

    static SavedState of(Job job, Settings settings, SortedSet<String> subjects) {
        Path root = settings.find(Job.STATE_FOLDER)
                .orElse(Path.of(System.getProperty("user.home"), ".local", "state", "sluice"));
        return new SavedState(root.resolve(job.name() + "-"
                        + Hashing.sha256()
                                .hashString(subjects.toString(), UTF_8)
                                .toString()
                                .substring(0, 12))
                .toAbsolutePath());
    }

    /** Makes the job keep its checkpoints here and start from the newest, unless the user's own options say otherwise. Returns whether it resumes. */
    boolean configure(Configuration flink) throws IOException {
        if (!flink.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            flink.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, folder.toUri().toString());
            // After a crash, an older savepoint would repeat records that exactly-once has committed since.
            flink.set(
                    CheckpointingOptions.EXTERNALIZED_CHECKPOINT_RETENTION,
                    ExternalizedCheckpointRetention.RETAIN_ON_CANCELLATION);
        }
        Optional<Path> newest = flink.contains(StateRecoveryOptions.SAVEPOINT_PATH)
                ? Optional.empty()
                : LocalFlink.latestCheckpointIn(Files.createDirectories(folder));
        newest.ifPresent(checkpoint -> flink.set(
                StateRecoveryOptions.SAVEPOINT_PATH, checkpoint.toUri().toString()));
        return newest.isPresent();
    }

    /** Stops the job with a savepoint, which replaces all that was here. Returns false if the job is not ready for one. */
    boolean tryToStop(JobClient job) throws IOException, InterruptedException {
        String savepoint;
        try {
            savepoint = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
        } catch (ExecutionException notReady) {
            return false;
        }
        try (Stream<Path> children = Files.list(folder)) {
            for (Path older : children.filter(
                            child -> !savepoint.endsWith(child.getFileName().toString()))
                    .toList()) {
                FileUtils.deleteFileOrDirectory(older.toFile());
            }
        }
        return true;
    }

    void discard() throws IOException {
        FileUtils.deleteDirectory(folder.toFile());
    }
}
