package dev.sluice.cli;

import com.google.common.collect.Iterables;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.function.Function;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.SecurityOptions;
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** A command on one program: {@code sluice VERB JOB [FILE.properties] [--key=value ...]}. */
@Command
abstract class ProgramCommand<P extends Program> extends SettingsCommand {
    final P program;

    @Parameters(
            arity = "0..1",
            paramLabel = "FILE.properties",
            description =
                    "The settings. System properties, SLUICE_* variables and flags override them, in rising order.")
    @Nullable
    Path file;

    @Spec
    CommandLine.Model.CommandSpec command;

    @SuppressWarnings("NullAway.Init") // Picocli sets the fields.
    ProgramCommand(P program) {
        this.program = program;
    }

    /** Returns a command with a subcommand for each program of this kind. */
    static <P extends Program> CommandLine forEach(
            Class<P> kind, String description, Function<P, ProgramCommand<P>> commands) {
        CommandLine verb = verb(description, "JOB");
        for (P program : Iterables.filter(Program.all(), kind)) {
            verb.addSubcommand(program.name(), describe(new CommandLine(commands.apply(program)), program.settings()));
        }
        return verb;
    }

    /** Returns a command that only chooses among its subcommands. */
    static CommandLine verb(String description, String choice) {
        CommandLine.Model.CommandSpec verb = CommandLine.Model.CommandSpec.create();
        verb.usageMessage().description(description).synopsisSubcommandLabel(choice);
        return new CommandLine(verb);
    }

    abstract void perform(Settings settings) throws Exception;

    @Override
    public final Integer call() throws Exception {
        Settings settings = load(program.settings(), file);
        // A cluster installs the Kerberos settings as it starts, but a Flink inside this JVM does not.
        Configuration flink = Configuration.fromMap(settings.family(Program.FLINK));
        if (flink.contains(SecurityOptions.KERBEROS_LOGIN_CONTEXTS)
                || flink.contains(SecurityOptions.KERBEROS_KRB5_PATH)) {
            SecurityUtils.install(new SecurityConfiguration(flink));
        }
        perform(settings);
        return CommandLine.ExitCode.OK;
    }

    PrintWriter out() {
        return command.commandLine().getOut();
    }

    PrintWriter err() {
        return command.commandLine().getErr();
    }
}
