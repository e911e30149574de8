package dev.sluice.cdc;

import dev.sluice.testkit.LocalFlink;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs endless jobs for as long as a test needs them. */
final class Jobs {
    private Jobs() {}

    /** Runs a job until the condition holds, stops it, and returns the setting that resumes it. */
    static String stopWhen(StreamExecutionEnvironment env, Path savepoints, Callable<Boolean> condition)
            throws Exception {
        JobClient job = env.executeAsync();
        try {
            LocalFlink.awaitWhileRunning(job, "the job has got far enough", condition);
            var ended = job.getJobExecutionResult();
            String savepoint = job.stopWithSavepoint(
                            false, savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
            ended.get();
            return "execution.state-recovery.path=" + savepoint;
        } catch (Exception e) {
            LocalFlink.cancel(job);
            throw e;
        }
    }
}
