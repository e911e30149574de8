package dev.sluice.cli;

import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;

/** {@code sluice check JOB}. */
final class Check extends ProgramCommand<Program> {
    Check(Program program) {
        super(program);
    }

    @Override
    void perform(Settings settings) {
        Checkup.of(program, settings).thenBuild(program).orThrow();
        out().println("OK: " + program.name() + " can run with these settings");
    }
}
