package dev.sluice.examples;

import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** An example job on Flink's DataStream API. */
public interface Job extends Program {
    Setting<Path> STATE_FOLDER = Setting.of(
                    "job.state-folder",
                    "Where a local run keeps what it resumes from; by default ~/.local/state/sluice.")
            .as(Path::of);

    /** Adds the job's operators to the environment. */
    void define(StreamExecutionEnvironment env, Settings settings);

    @Override
    default List<Setting<?>> settings() {
        return Setting.concat(Program.super.settings(), List.of(STATE_FOLDER));
    }

    @Override
    default void rehearse(Settings settings) {
        var unused = defined(Program.locally(settings), settings).getStreamGraph();
    }

    @Override
    default void run(Configuration flink, Settings settings) throws Exception {
        defined(flink, settings).execute(name());
    }

    /** Submits the job to a Flink inside this JVM. */
    default JobClient start(Settings settings) throws Exception {
        return defined(Program.locally(settings), settings).executeAsync(name());
    }

    default StreamExecutionEnvironment defined(Configuration flink, Settings settings) {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
        define(env, settings);
        return env;
    }
}
