package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.cdc.CdcOptions;
import dev.sluice.cli.demo.Demo;
import dev.sluice.cli.demo.Up;
import dev.sluice.cli.job.Failures;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Program;
import dev.sluice.core.options.WrongSetting;
import java.io.PrintWriter;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point. It exits with 0, with 1 for a failed run, or with 2 for a wrong call. */
@Command(
        name = "sluice",
        description = "Moves changes between Kafka and Kudu with Flink.",
        footer = "%nFor the benchmarks and the fault-injection run, see sluice bench --help and sluice soak --help.",
        subcommands = {Demo.class, Up.class})
public final class Sluice {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Shows this help.")
    boolean help;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        CommandLine command = new CommandLine(new Sluice())
                .addSubcommand(
                        "run",
                        ProgramCommand.forEach(Program.class, "Runs a job in this JVM, against any servers.", Run::new))
                .addSubcommand(
                        "check",
                        ProgramCommand.forEach(
                                Program.class,
                                "Reports every problem with a job's settings, servers, tables, columns and topics. It writes nothing.",
                                Check::new))
                .addSubcommand(
                        "dead-letters",
                        ProgramCommand.verb("Lists or replays the input that a job set aside.", "list|replay")
                                .addSubcommand(
                                        "list",
                                        ProgramCommand.forEach(
                                                Job.class, "Prints a job's dead letters.", ListLetters::new))
                                .addSubcommand(
                                        "replay",
                                        ProgramCommand.forEach(
                                                KuduJob.class,
                                                "Applies a job's dead letters to Kudu, after a fix.",
                                                ReplayLetters::new)))
                .addSubcommand(SettingsCommand.describe(new CommandLine(new Parse()), CdcOptions.ALL));
        return command.setExpandAtFiles(false)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setExecutionExceptionHandler(Sluice::report);
    }

    private static int report(Exception failure, CommandLine command, CommandLine.ParseResult call) {
        if (failure instanceof Interrupted) {
            return Interrupted.EXIT_STATUS;
        }
        LoggerFactory.getLogger(Sluice.class).error("The command failed", failure);
        command.getErr().println("sluice: " + Failures.explain(failure));
        if (failure instanceof WrongSetting) {
            return CommandLine.ExitCode.USAGE;
        }
        Optional.ofNullable(System.getProperty("sluice.log"))
                .ifPresent(log -> command.getErr().println("The log is " + log));
        return CommandLine.ExitCode.SOFTWARE;
    }
}
