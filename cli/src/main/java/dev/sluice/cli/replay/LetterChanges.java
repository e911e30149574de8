package dev.sluice.cli.replay;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.cdc.ParserInternals;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/**
 * A job's dead letters as changes again, in the order of their input, read with the settings and tables as they are
 * now.
 */
final class LetterChanges {
    private static final String PARSER = "cdc-parser";
    private static final String DIMENSION = "kudu-dimension-cache";
    private static final String SINK = "kudu-sink";

    /**
     * A change that a letter holds.
     *
     * @param processed whether it was set aside after the job's own processing
     */
    record Held(DeadLetter letter, Change change, boolean processed) {}

    record Bad(DeadLetter letter, String reason) {}

    final List<Held> changes = new ArrayList<>();
    final List<Bad> stillBad = new ArrayList<>();

    LetterChanges(KuduJob job, Settings settings, List<DeadLetter> letters) {
        Supplier<ChangeReader> reader = Suppliers.memoize(() -> {
            checkArgument(
                    !settings.get(CdcOptions.HEADER) || settings.isGiven(CdcOptions.COLUMNS),
                    "A dead letter lacks its file's header; name the columns with cdc.columns");
            return ParserInternals.readerOfDeadLetters(job.parser(settings));
        });
        Map<String, TableSchema> schemas = new HashMap<>();
        SchemaProvider kudu =
                table -> schemas.computeIfAbsent(table, settings.kudu().schemas()::schemaOf);
        for (Deque<DeadLetter> rest = inInputOrder(letters); !rest.isEmpty(); ) {
            DeadLetter letter = rest.remove();
            if (letter.stage().equals(SINK)) {
                readChange(letter, kudu, job.processes());
            } else if (letter.stage().equals(DIMENSION) && job.processes()) {
                readChange(letter, kudu, false);
            } else if (!letter.stage().equals(PARSER)) {
                stillBad.add(new Bad(letter, "it is from " + letter.stage() + ", which this job does not have"));
            } else if (letter.origin().line() == 0 && letter.origin().partition() >= 0) {
                readTombstone(reader.get(), letter);
            } else {
                readLines(reader.get(), letter, rest);
            }
        }
    }

    /**
     * Parses a letter together with those of the lines that directly follow it, since an old image needs its update.
     */
    private void readLines(ChangeReader reader, DeadLetter first, Deque<DeadLetter> rest) {
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        NavigableMap<Long, DeadLetter> byLine = new TreeMap<>();
        Origin origin = first.origin();
        long next = 1;
        for (DeadLetter letter = first; letter != null; ) {
            byLine.put(next, letter);
            lines.writeBytes(letter.input());
            lines.write('\n');
            next += 1 + CharMatcher.is('\n').countIn(letter.inputText());
            letter = !rest.isEmpty()
                            && rest.element().stage().equals(PARSER)
                            && rest.element().origin().equals(origin.atLine(origin.line() + next - 1))
                    ? rest.remove()
                    : null;
        }
        reader.read(
                new Message(lines.toByteArray(), origin),
                change -> add(
                        requireNonNull(byLine.floorEntry(change.origin().line()))
                                .getValue(),
                        change,
                        false),
                again -> stillBad.add(new Bad(
                        requireNonNull(byLine.floorEntry(again.origin().line())).getValue(), again.reason())));
    }

    /** Parses the letter of a tombstone, which holds the message's key instead of a line. */
    private void readTombstone(ChangeReader reader, DeadLetter letter) {
        reader.read(
                new Message(letter.input(), null, letter.origin()),
                change -> add(letter, change, false),
                again -> stillBad.add(new Bad(letter, again.reason())));
    }

    private void readChange(DeadLetter letter, SchemaProvider kudu, boolean processed) {
        try {
            add(letter, Change.fromJson(letter.inputText(), kudu), processed);
        } catch (BadInputException | IllegalArgumentException e) {
            stillBad.add(new Bad(letter, String.valueOf(e.getMessage())));
        }
    }

    private void add(DeadLetter letter, Change change, boolean processed) {
        if (Arrays.stream(change.row().schema().keyIndexes()).allMatch(change.row()::hasValue)) {
            changes.add(new Held(letter, new Change(change.operation(), change.row(), letter.origin()), processed));
        } else {
            stillBad.add(new Bad(letter, "it lacks a value for its key"));
        }
    }

    /**
     * Removes duplicate letters and sorts the rest by origin. A restore may have written a letter twice, and then the
     * newer copy counts. Sorting is needed because the stages write their letters at different times.
     */
    private static Deque<DeadLetter> inInputOrder(List<DeadLetter> oldestFirst) {
        Map<Object, DeadLetter> distinct = new LinkedHashMap<>();
        for (DeadLetter letter : oldestFirst) {
            distinct.put(
                    letter.origin().equals(Origin.UNKNOWN)
                            ? letter
                            : List.of(letter.origin(), ByteBuffer.wrap(letter.input())),
                    letter);
        }
        return new ArrayDeque<>(distinct.values().stream()
                .sorted(Comparator.comparing(DeadLetter::origin, ChangeOrder.OF_ORIGINS))
                .toList());
    }
}
