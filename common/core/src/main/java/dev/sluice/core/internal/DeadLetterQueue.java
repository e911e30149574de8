package dev.sluice.core.internal;

import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Handles one subtask's bad input: it fails the job, or stores a dead letter while the budget lasts. Not thread-safe.
 */
public final class DeadLetterQueue implements Consumer<DeadLetter>, Closeable {
    /** What to do with bad input; without a destination it fails the job. */
    public record Policy(@Nullable DeadLetterDestination destination, ErrorBudget budget) implements Serializable {
        public static final Policy FAIL = new Policy(null, ErrorBudget.DEFAULT);

        public static Policy of(DeadLetterDestination destination, ErrorBudget budget) {
            destination.check();
            return new Policy(Checks.serializable("The dead-letter destination", destination), budget);
        }

        public boolean keepsLetters() {
            return destination != null;
        }

        public DeadLetterQueue open(MetricGroup metrics) throws IOException {
            return new DeadLetterQueue(
                    destination == null ? null : destination.open(), budget, metrics.counter("deadLetters"));
        }

        /**
         * Opens the queue for an owner that is never closed. The destination is opened at a letter, and closed at the
         * next flush.
         */
        public DeadLetterQueue openPerFlush(MetricGroup metrics) {
            return new DeadLetterQueue(
                    destination == null ? null : new PerFlush(destination), budget, metrics.counter("deadLetters"));
        }
    }

    private final DeadLetterDestination.@Nullable Writer writer;
    private final BudgetKeeper budget;
    private final Counter letters;

    private DeadLetterQueue(DeadLetterDestination.@Nullable Writer writer, ErrorBudget budget, Counter letters) {
        this.writer = writer;
        this.budget = new BudgetKeeper(budget);
        this.letters = letters;
    }

    /** Keeps the letter, or throws a {@link BadInputException} that describes it. */
    @Override
    public void accept(DeadLetter letter) {
        if (writer == null) {
            throw failure(letter);
        }
        budget.spend(letter);
        try {
            writer.write(letter);
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot keep the dead letter " + letter, e);
        }
        letters.inc();
    }

    /** Returns the exception that fails a job which has nowhere to keep this letter. */
    public static BadInputException failure(DeadLetter letter) {
        return new BadInputException(letter + ". To set such input aside and go on, give " + letter.stage()
                + " a dead-letter destination (dead-letters.* in a job's settings or a table's options)");
    }

    public void flush() throws IOException {
        if (writer != null) {
            writer.flush();
        }
    }

    @Override
    public void close() throws IOException {
        if (writer != null) {
            writer.close();
        }
    }

    private static final class PerFlush implements DeadLetterDestination.Writer {
        private final DeadLetterDestination destination;
        private DeadLetterDestination.@Nullable Writer open;

        PerFlush(DeadLetterDestination destination) {
            this.destination = destination;
        }

        @Override
        public void write(DeadLetter letter) throws IOException {
            if (open == null) {
                open = destination.open();
            }
            open.write(letter);
        }

        @Override
        public void flush() throws IOException {
            if (open != null) {
                try (DeadLetterDestination.Writer writer = open) {
                    open = null;
                    writer.flush();
                }
            }
        }
    }
}
