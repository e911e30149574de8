package dev.sluice.cli;

import dev.sluice.examples.DeadLetters;
import dev.sluice.examples.KuduJob;
import dev.sluice.examples.Replay;
import dev.sluice.examples.settings.Settings;
import picocli.CommandLine.Option;

/** {@code sluice dead-letters replay JOB}. */
final class ReplayLetters extends ProgramCommand<KuduJob> {
    @Option(names = "--yes", description = "Writes the changes. Without it, the command only says what it would do.")
    boolean confirmed;

    ReplayLetters(KuduJob job) {
        super(job);
    }

    @Override
    void perform(Settings settings) throws Exception {
        Replay replay = new Replay(program, settings, DeadLetters.read(settings.valid()));
        out().println("""
The dead letters hold %d changes, which are applied as if they arrived now, even with a version column. Each overwrites
what newer changes left in its row: it can bring back a row that was deleted since, or delete one that was added since.
The letters stay where they are, so a second replay applies them again.""".formatted(replay.changes()));
        if (confirmed) {
            replay.write();
        }
        out().println(confirmed ? "Written." : "Nothing was written; add --yes to go ahead.");
    }
}
