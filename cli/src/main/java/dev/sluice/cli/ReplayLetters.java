package dev.sluice.cli;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.cli.job.DeadLetters;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Settings;
import dev.sluice.cli.replay.Replay;
import dev.sluice.core.options.DeadLetterOptions;
import java.util.Locale;
import picocli.CommandLine.Option;

/** {@code sluice dead-letters replay JOB}. */
final class ReplayLetters extends ProgramCommand<KuduJob> {
    @Option(names = "--yes", description = "Writes the changes. Without it, the command only says what it would do.")
    boolean confirmed;

    @Option(
            names = "--force",
            description = "Also writes a change when it cannot be known whether its row has changed since.")
    boolean force;

    ReplayLetters(KuduJob job) {
        super(job);
    }

    @Override
    void perform(Settings settings) throws Exception {
        Replay replay = new Replay(
                program,
                settings.without(DeadLetterOptions.ALL),
                DeadLetters.read(settings.valid()),
                SavedState.root(settings),
                force);
        if (confirmed) {
            replay.write();
        }
        replay.findings()
                .forEach(finding -> out().println(
                                label(finding.obstacle()) + finding.origin().locate(finding.reason())));
        long notKnown = count(replay, Replay.Obstacle.NOT_KNOWN);
        long stillBad = count(replay, Replay.Obstacle.STILL_BAD);
        out().println(String.format(
                Locale.ROOT,
                "%s %s, %,d passed over, %,d not known, %,d still bad, %,d replayed before.",
                Counts.of(replay.changes(), "change"),
                confirmed ? "written" : "to write",
                count(replay, Replay.Obstacle.CHANGED_SINCE),
                notKnown,
                stillBad,
                replay.replayedBefore()));
        if (!confirmed) {
            out().println("Nothing was written; add --yes to go ahead.");
        }
        checkState(
                notKnown + stillBad == 0,
                "Some letters are left.%s%s",
                notKnown == 0
                        ? ""
                        : " To write those that are not known, at the risk of undoing newer changes, add --force.",
                stillBad == 0 ? "" : " Correct those that are still bad in a copy from 'dead-letters list --json'.");
    }

    private static long count(Replay replay, Replay.Obstacle obstacle) {
        return replay.findings().stream()
                .filter(finding -> finding.obstacle() == obstacle)
                .count();
    }

    private static String label(Replay.Obstacle obstacle) {
        return switch (obstacle) {
            case CHANGED_SINCE -> "Passed over: ";
            case NOT_KNOWN -> "Not known: ";
            case STILL_BAD -> "Still bad: ";
        };
    }
}
