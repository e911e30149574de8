package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.sluice.cli.demo.Demo;
import dev.sluice.examples.CdcSettings;
import dev.sluice.examples.Job;
import dev.sluice.examples.settings.WrongSetting;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Optional;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point. It exits with 0, with 1 for a failed run, or with 2 for a wrong call. */
@Command(
        name = "sluice",
        description = "Moves changes between Kafka and Kudu with Flink.",
        footer = "%nFor the benchmarks, see: sluice bench --help",
        subcommands = {Demo.class, Up.class, Run.class})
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
                .addSubcommand(SettingsCommand.describe(new CommandLine(new Parse()), CdcSettings.SETTINGS));
        Job.all()
                .forEach(job ->
                        Run.addJob(requireNonNull(command.getSubcommands().get("run")), job));
        return command.setExpandAtFiles(false)
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setExecutionExceptionHandler(Sluice::report);
    }

    private static int report(Exception failure, CommandLine command, CommandLine.ParseResult call) {
        LoggerFactory.getLogger(Sluice.class).error("The command failed", failure);
        command.getErr().println("sluice: " + explain(failure));
        if (failure instanceof WrongSetting) {
            return CommandLine.ExitCode.USAGE;
        }
        Optional.ofNullable(System.getProperty("sluice.log"))
                .ifPresent(log -> command.getErr().println("The log is " + log));
        return CommandLine.ExitCode.SOFTWARE;
    }

    /** Flink wraps a failure many times. The outermost one that Sluice itself threw says the most. */
    private static String explain(Exception failure) {
        Throwable cause = Throwables.getCausalChain(failure).stream()
                .filter(link -> Arrays.stream(link.getStackTrace())
                                .filter(frame -> !frame.getClassName().startsWith("com.google."))
                                .limit(1)
                                .anyMatch(frame -> frame.getClassName().startsWith("dev.sluice."))
                        && (link.getCause() == null
                                || !String.valueOf(link.getMessage()).contains("JobExecutionException")))
                .findFirst()
                .orElse(Throwables.getRootCause(failure));
        return requireNonNullElse(cause.getMessage(), cause.toString());
    }
}
