package dev.sluice.cli;

import dev.sluice.examples.Job;
import java.nio.file.Path;
import org.apache.flink.core.execution.JobClient;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code sluice run JOB [FILE.properties] [--key=value ...]}. */
@Command(name = "run", description = "Runs a job against any servers.", synopsisSubcommandLabel = "JOB")
final class Run {
    static void addJob(CommandLine run, Job job) {
        run.addSubcommand(job.name(), SettingsCommand.describe(new CommandLine(new OneJob(job)), job.settings()));
    }

    @Command
    static final class OneJob extends SettingsCommand {
        private final Job job;

        @Parameters(
                arity = "0..1",
                paramLabel = "FILE.properties",
                description =
                        "The settings. System properties, SLUICE_* variables and flags override them, in rising order.")
        @Nullable
        Path file;

        OneJob(Job job) {
            this.job = job;
        }

        @Override
        public Integer call() throws Exception {
            JobClient running = job.start(load(job.settings(), file));
            System.err.println("Running " + job.name() + ". Ctrl-C stops it.");
            running.getJobExecutionResult().get();
            return CommandLine.ExitCode.OK;
        }
    }
}
