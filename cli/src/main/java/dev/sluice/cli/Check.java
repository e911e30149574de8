package dev.sluice.cli;

import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import java.util.List;

/** {@code sluice check JOB}. */
final class Check extends ProgramCommand<Program> {
    Check(Program program) {
        super(program);
    }

    @Override
    void perform(Settings settings) {
        List<String> unchecked =
                Checkup.of(program, settings).thenBuild(program).orThrow().unchecked();
        unchecked.forEach(part -> out().println("Not checked: " + part));
        out().println(
                        unchecked.isEmpty()
                                ? "OK: " + program.name() + " can run with these settings"
                                : "OK as far as it was checked");
    }
}
