package dev.sluice.cli;

import dev.sluice.cli.job.DeadLetters;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.List;
import picocli.CommandLine.Option;

/** {@code sluice dead-letters list JOB}. */
final class ListLetters extends ProgramCommand<Job> {
    @Option(
            names = "--json",
            description = "Prints each letter whole, as a line of a .jsonl file that a dead-letter folder may hold.")
    boolean json;

    ListLetters(Job job) {
        super(job);
    }

    @Override
    void perform(Settings settings) throws IOException {
        List<DeadLetter> letters = DeadLetters.read(settings.valid());
        letters.forEach(letter -> out().println(
                        json
                                ? letter.toJson()
                                : "%s  %s  %s%n    %s"
                                        .formatted(
                                                letter.time().truncatedTo(ChronoUnit.SECONDS),
                                                letter.stage(),
                                                letter,
                                                BadInputException.quote(letter.inputText()))));
        err().println(Counts.of(letters.size(), "dead letter"));
    }
}
