package dev.sluice.cli.job;

import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** One of the example jobs, with the checks and defaults that the command line adds to it. */
public interface Job extends Program {
    /** Adds the job's operators to the environment. */
    void define(StreamExecutionEnvironment env, Settings settings);

    /**
     * Returns the values that distinguish this job's output from that of another job on the same input. The first is
     * the name that people know it by.
     */
    List<String> outputs(Settings settings);

    /** Returns the columns of the job's table, if only their order says which field of a line is which. */
    default Optional<List<String>> impliedColumns(Settings settings) {
        return Optional.empty();
    }

    @Override
    default List<String> buildWithoutRunning(Settings settings) {
        var unused = defined(Program.locally(settings), settings).getStreamGraph();
        return List.of();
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
