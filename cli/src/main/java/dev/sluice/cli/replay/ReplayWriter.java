package dev.sluice.cli.replay;

import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.Origin;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.sink.KuduSink;
import dev.sluice.sink.KuduSinkOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;

/** Takes changes through the rest of a job, in order, in a Flink inside this JVM. */
record ReplayWriter(KuduJob job, Settings settings) {

    /**
     * Returns the reason for each change that the sink refused, by its index.
     *
     * @param processed tells by its index whether a change has been through the job's own processing
     */
    Map<Integer, String> write(List<Change> changes, IntPredicate processed) throws Exception {
        Path folder = Files.createTempDirectory("sluice-replay-");
        try {
            DeadLetterFolder refused = DeadLetterFolder.at(folder.toUri().toString());
            List<Change> run = new ArrayList<>();
            for (int i = 0; i < changes.size(); i++) {
                // The index travels as the origin's line number, because a dead letter keeps its change's origin.
                run.add(new Change(
                        changes.get(i).operation(),
                        changes.get(i).row(),
                        Origin.of("replay").atLine(i + 1L)));
                if (i + 1 == changes.size() || processed.test(i + 1) != processed.test(i)) {
                    execute(List.copyOf(run), processed.test(i), folder);
                    run.clear();
                }
            }
            Map<Integer, String> reasons = new TreeMap<>();
            refused.read().forEach(letter -> reasons.put((int) letter.origin().line() - 1, letter.reason()));
            return reasons;
        } finally {
            FileUtils.deleteDirectory(folder.toFile());
        }
    }

    private void execute(List<Change> run, boolean processed, Path refused) throws Exception {
        Configuration flink = Program.locally(settings);
        flink.set(CoreOptions.DEFAULT_PARALLELISM, 1);
        flink.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
        DataStream<Change> changes =
                env.fromData(run, SluiceTypes.changes(run.get(0).row().schema()));
        Settings settingAside = settings.with(
                        DeadLetterOptions.FOLDER.key(), refused.toUri().toString())
                .with(DeadLetterOptions.PER_HOUR.key(), Long.toString(Long.MAX_VALUE))
                .without(List.of(KuduSinkOptions.VERSION_COLUMN));
        (processed ? changes : job.process(changes, settingAside))
                .sinkTo(KuduSink.forChanges(settings.kudu())
                        .configure(settingAside.toConfiguration())
                        .build());
        env.execute("replay");
    }
}
