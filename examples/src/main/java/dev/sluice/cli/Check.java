package dev.sluice.cli;

import dev.sluice.examples.Checkup;
import dev.sluice.examples.Program;
import dev.sluice.examples.settings.Settings;

/** {@code sluice check JOB}. */
final class Check extends ProgramCommand<Program> {
    Check(Program program) {
        super(program);
    }

    @Override
    void perform(Settings settings) {
        Checkup.of(program, settings).rehearsing(program).passed();
        out().println("OK: " + program.name() + " can run with these settings");
    }
}
