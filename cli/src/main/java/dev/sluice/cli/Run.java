package dev.sluice.cli;

import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.cli.job.SqlScript;

/** {@code sluice run JOB}. */
final class Run extends ProgramCommand<Program> {
    Run(Program program) {
        super(program);
    }

    @Override
    void perform(Settings settings) throws Exception {
        Checkup checkup = Checkup.of(program, settings).orThrow();
        settings.find(Program.WEB_UI_PORT)
                .ifPresent(port -> err().println("Flink's web UI is at http://127.0.0.1:" + port));
        try (SavedState state = new SavedState(program, settings, checkup)) {
            if (program instanceof SqlScript script) {
                err().println("Running " + program.name() + ". A statement on an endless source runs until Ctrl-C.");
                new LocalSqlRun(script, settings, state, err(), StopSignal.install()).perform();
            } else {
                new LocalRun(program, settings, state, err()).until((Job) program, StopSignal.install());
            }
        }
    }
}
