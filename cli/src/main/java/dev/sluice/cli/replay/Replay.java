package dev.sluice.cli.replay;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.cdc.ParserInternals;
import dev.sluice.cdc.TruncatePolicy;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Settings;
import dev.sluice.cli.replay.LetterChanges.Held;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Origin;
import dev.sluice.sink.KuduSinkOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Applies a job's dead letters without undoing anything newer. Two sources must agree that a row has not changed since
 * its letter. The job's input shows even the delete of a row that never reached Kudu, and Kudu's history shows the
 * changes of other writers.
 */
public final class Replay {
    /**
     * The limit on rounds of catching up. A row that keeps changing for this long is soon overwritten by the running
     * job anyway.
     */
    private static final int MAX_ROUNDS_TO_CATCH_UP = 5;

    /** Why a letter is not applied. */
    public enum Obstacle {
        CHANGED_SINCE,
        NOT_KNOWN,
        STILL_BAD
    }

    public record Finding(Obstacle obstacle, Origin origin, String reason) {}

    private final ReplayWriter writer;
    private final ChangeOrder order;
    private final ReplayLog log;
    private final PastInput input;
    private final Supplier<ChangeReader> reader;
    private final List<Held> toWrite = new ArrayList<>();
    private final List<Finding> findings = new ArrayList<>();

    /** For each row that a letter names, the change that wins in each partition, or in the files. */
    private final Map<List<Object>, Map<List<Object>, Change>> newest = new HashMap<>();

    /**
     * The letters' messages and files that are gone from the input. Retention and compaction may then have removed
     * later ones too.
     */
    private final Set<Origin> goneFromInput = new HashSet<>();

    /**
     * The last line that may have changed any row, in each partition or in the files: a truncate, or one that cannot be
     * read now.
     */
    private final Map<List<Object>, Origin> lastUnreadable = new HashMap<>();

    /** The letters whose own header has the listed columns in another order. */
    private final Set<Origin> misread = new HashSet<>();

    private int replayedBefore;

    /**
     * Decides about every letter, and writes nothing.
     *
     * @param force whether to write a change although it cannot be known that its row is unchanged
     */
    public Replay(KuduJob job, Settings settings, List<DeadLetter> letters, Path stateFolder, boolean force)
            throws IOException, InterruptedException {
        writer = new ReplayWriter(job, settings);
        order = new ChangeOrder(settings.find(KuduSinkOptions.VERSION_COLUMN).orElse(null));
        log = new ReplayLog(stateFolder);
        input = PastInput.of(settings);
        reader = Suppliers.memoize(() -> job.parser(settings)
                .truncates(TruncatePolicy.DEAD_LETTER)
                .build()
                .newReader());

        LetterChanges read = new LetterChanges(job, settings, letters);
        for (LetterChanges.Bad bad : read.stillBad) {
            if (log.hasAnyOf(bad.letter())) {
                replayedBefore++;
            } else {
                findings.add(new Finding(Obstacle.STILL_BAD, bad.letter().origin(), bad.reason()));
            }
        }
        List<Held> pending = new ArrayList<>();
        for (Held held : read.changes) {
            newest.putIfAbsent(ChangeOrder.rowOf(held.change()), new HashMap<>());
            if (log.has(held)) {
                replayedBefore++;
                note(held.change());
            } else {
                pending.add(held);
            }
        }
        if (!pending.isEmpty()) {
            readInputExcept(letters);
            decide(pending, settings, force);
        }
    }

    private void readInputExcept(List<DeadLetter> letters) throws IOException {
        Set<Origin> setAside = letters.stream().map(DeadLetter::origin).collect(Collectors.toSet());
        setAside.forEach(origin -> goneFromInput.add(origin.atLine(0)));
        input.readOn(
                reader.get(),
                change -> {
                    goneFromInput.remove(change.origin().atLine(0));
                    if (!setAside.contains(change.origin())) {
                        note(change);
                    }
                },
                bad -> {
                    goneFromInput.remove(bad.origin().atLine(0));
                    if (setAside.contains(bad.origin()) && ParserInternals.headerContradictsColumns(bad)) {
                        misread.add(bad.origin());
                    }
                    // The job applied none of the lines that it set aside, but a user may have
                    // carried out a truncate by hand.
                    if (!setAside.contains(bad.origin()) || ParserInternals.isTruncate(bad)) {
                        lastUnreadable.put(ChangeOrder.streamOf(bad.origin()), bad.origin());
                    }
                });
    }

    private void note(Change change) {
        Map<List<Object>, Change> ofRow = newest.get(ChangeOrder.rowOf(change));
        if (ofRow != null) {
            ofRow.merge(
                    ChangeOrder.streamOf(change.origin()),
                    change,
                    (known, next) -> order.compare(known, next) > 0 ? known : next);
        }
    }

    private void decide(List<Held> pending, Settings settings, boolean force) throws IOException, InterruptedException {
        try (StoredRows rows = new StoredRows(settings.kudu())) {
            for (Held held : pending) {
                obstacleTo(held, rows)
                        .filter(finding -> !(force && finding.obstacle() == Obstacle.NOT_KNOWN))
                        .ifPresentOrElse(findings::add, () -> toWrite.add(held));
            }
        }
        // The sort is stable, so without a version column the input's order stays.
        toWrite.sort(Comparator.comparing(held -> order.versionOf(held.change()).orElse(BigDecimal.ZERO)));
    }

    private Optional<Finding> obstacleTo(Held held, StoredRows rows) throws IOException, InterruptedException {
        Change change = held.change();
        if (misread.contains(change.origin())) {
            return Optional.of(new Finding(
                    Obstacle.STILL_BAD,
                    change.origin(),
                    "its header has the columns in another order than cdc.columns; list them as that header does"));
        }
        Collection<Change> others =
                newest.getOrDefault(ChangeOrder.rowOf(change), Map.of()).values();
        Optional<Change> later = others.stream()
                .filter(other -> order.compare(other, change) > 0)
                .findFirst();
        if (later.isPresent()) {
            return found(
                    Obstacle.CHANGED_SINCE,
                    change,
                    "has a newer change at " + later.get().origin());
        }
        Optional<Change> unordered = others.stream()
                .filter(other -> order.compare(other, change) == 0)
                .findFirst();
        if (unordered.isPresent()) {
            return found(
                    Obstacle.NOT_KNOWN,
                    change,
                    "has a change at " + unordered.get().origin() + ", which may be newer");
        }
        boolean inputIsComplete = !goneFromInput.contains(change.origin().atLine(0));
        return switch (rows.since(held.letter().time(), change, others)) {
            // The cause may be an earlier change that landed late, unless all earlier ones are known.
            case CHANGED ->
                found(
                        inputIsComplete && lastUnreadable.isEmpty() ? Obstacle.CHANGED_SINCE : Obstacle.NOT_KNOWN,
                        change,
                        "has changed in Kudu since the letter was written");
            case FORGOTTEN ->
                found(Obstacle.NOT_KNOWN, change, "may have changed, since Kudu has no history of the letter's time");
            case UNCHANGED ->
                inputIsComplete
                        ? doubtFromUnreadableLines(change)
                        : found(
                                Obstacle.NOT_KNOWN,
                                change,
                                "may have been deleted since, and the job's input no longer holds the letter's line");
        };
    }

    /**
     * Returns a finding if a truncate or an unreadable line may have changed the row. Kudu's history cannot rule that
     * out: it shows neither the delete of an absent row nor a write of the values that the row already had.
     */
    private Optional<Finding> doubtFromUnreadableLines(Change change) {
        return lastUnreadable.values().stream()
                .filter(line -> order.mayBeNewer(line, change))
                .findFirst()
                .flatMap(line -> found(
                        Obstacle.NOT_KNOWN,
                        change,
                        "may have been changed by " + line
                                + ", which is a truncate or cannot be read with these settings"));
    }

    private static Optional<Finding> found(Obstacle obstacle, Change change, String predicate) {
        return Optional.of(new Finding(
                obstacle, change.origin(), "row (%s) %s".formatted(change.row().describeKey(), predicate)));
    }

    /** Returns how many changes are to be written, or after {@link #write} how many were. */
    public int changes() {
        return toWrite.size();
    }

    public int replayedBefore() {
        return replayedBefore;
    }

    public List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** Writes the changes that have no obstacle. One that Kudu still refuses becomes a finding. */
    public void write() throws Exception {
        List<Held> sent = List.copyOf(toWrite);
        if (sent.isEmpty()) {
            return;
        }
        Map<Integer, String> refused = writer.write(
                Lists.transform(sent, Held::change), i -> sent.get(i).processed());
        refused.forEach((i, reason) -> findings.add(
                new Finding(Obstacle.STILL_BAD, sent.get(i).change().origin(), reason)));
        toWrite.clear();
        IntStream.range(0, sent.size())
                .filter(i -> !refused.containsKey(i))
                .mapToObj(sent::get)
                .forEach(toWrite::add);
        log.add(toWrite);
        catchUp();
    }

    /**
     * Writes again the newer changes that have arrived in the input meanwhile. A running job may have written one
     * between the decision and the replay's write, which would have overwritten it.
     */
    private void catchUp() throws Exception {
        Map<List<Object>, Change> winningChanges = new HashMap<>();
        toWrite.forEach(held -> winningChanges.put(ChangeOrder.rowOf(held.change()), held.change()));
        for (int round = 0; round < MAX_ROUNDS_TO_CATCH_UP; round++) {
            List<Change> newer = new ArrayList<>();
            input.readOn(
                    reader.get(),
                    change -> winningChanges.computeIfPresent(ChangeOrder.rowOf(change), (row, written) -> {
                        if (order.compare(change, written) < 0) {
                            return written;
                        }
                        newer.add(change);
                        return change;
                    }),
                    setAsideByTheJob -> {});
            if (newer.isEmpty()) {
                return;
            }
            var unused = writer.write(newer, i -> false);
        }
    }
}
