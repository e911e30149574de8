package dev.sluice.bench;

import static java.util.Objects.requireNonNull;

import dev.sluice.dimension.KuduDimension;
import dev.sluice.dimension.OnMiss;
import dev.sluice.dimension.Placement;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestMetrics;
import dev.sluice.testkit.TestOutput;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** Runs a whole job at parallelism 2 with one placement, and measures its rate and then its checkpoint. */
final class JoinJobTrial {
    private JoinJobTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            CacheData data = CacheData.of(trial);
            Placement placement = Placement.valueOf(
                    trial.contender().replace("sluice-job-", "").toUpperCase(Locale.ROOT));
            TestMetrics metrics = new TestMetrics();
            Path checkpoints = Files.createTempDirectory("sluice-bench-");
            StreamExecutionEnvironment env = LocalFlink.environment(
                    2,
                    metrics.setting(),
                    "pipeline.object-reuse=true",
                    "execution.checkpointing.interval=3 s",
                    "execution.checkpointing.dir=" + checkpoints.toUri());
            TestOutput.of(KuduDimension.of(KuduCluster.at(trial.text("masters")), trial.text("table"))
                    .placement(placement)
                    .build()
                    .innerJoin(
                            env.fromSequence(0, Long.MAX_VALUE - 1),
                            n -> data.key(data.probe(n)),
                            (n, row) -> requireNonNull(row.getString(CacheData.NAME))
                                            .length()
                                    + row.getLong(CacheData.LEVEL),
                            OnMiss.fail())
                    .filter(sum -> sum < 0));
            JobClient job = env.executeAsync();
            LocalFlink.awaitWhileRunning(job, "the job is warm", () -> metrics.sum("hits") > 5_000_000);
            long hits = metrics.sum("hits");
            long done = metrics.sum("numberOfCompletedCheckpoints");
            long start = System.nanoTime();
            LocalFlink.awaitWhileRunning(
                    job,
                    "two more checkpoints are complete",
                    () -> metrics.sum("numberOfCompletedCheckpoints") >= done + 2);
            Trial.report("joins/s", (metrics.sum("hits") - hits) / Trial.secondsSince(start));
            Trial.report("checkpoint bytes", (double) metrics.sum("lastCheckpointFullSize"));
            Trial.report("checkpoint ms", (double) metrics.sum("lastCheckpointDuration"));
            LocalFlink.cancel(job);
            FileUtils.deleteDirectory(checkpoints.toFile());
        });
    }
}
