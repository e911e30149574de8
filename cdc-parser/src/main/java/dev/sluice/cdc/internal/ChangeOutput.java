package dev.sluice.cdc.internal;

import dev.sluice.cdc.TruncatePolicy;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.RowBytes;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes what a {@link Format} finds, and makes changes and dead letters of it. One line's changes are staged, so that a
 * bad line hands on none: a format stages them, calls {@link #applyHooks}, and then either {@link #publish} or
 * {@link #refuse}. Not thread-safe.
 */
public final class ChangeOutput {
    /** What a bad line's reason says if the line is a truncate. */
    public static final String IS_A_TRUNCATE = " is a truncate, ";

    private static final String STAGE = "cdc-parser";

    private final TruncatePolicy truncates;
    private final @Nullable BiConsumer<Change, Consumer<Change>> hooks;
    private final List<Change> staged = new ArrayList<>();
    private Consumer<Change> changes = change -> {};
    private Consumer<DeadLetter> letters = letter -> {};
    private long skippedLines;
    private long linesPublishedAtOnce;

    /** Creates the output. {@code hooks}, if not null, takes each change and emits what replaces it. */
    public ChangeOutput(TruncatePolicy truncates, @Nullable BiConsumer<Change, Consumer<Change>> hooks) {
        this.truncates = truncates;
        this.hooks = hooks;
    }

    /** Says where the results of the next input go. */
    public void directTo(Consumer<Change> out, Consumer<DeadLetter> badLines) {
        changes = out;
        letters = badLines;
        staged.clear();
    }

    public void insert(PackedRow row, Origin origin) {
        staged.add(new Change(Operation.INSERT, row, origin));
    }

    /** Stages an update. If the old row has another key, that row is deleted first. */
    public void update(@Nullable PackedRow before, PackedRow after, Origin origin) {
        PackedRow row = after;
        if (before != null && !sameKey(before, after)) {
            row = completed(after, before);
            delete(before, origin);
        }
        staged.add(new Change(row.isComplete() ? Operation.UPSERT : Operation.UPDATE, row, origin));
    }

    public void delete(PackedRow row, Origin origin) {
        staged.add(new Change(Operation.DELETE, row, origin));
    }

    /** Applies the truncate policy to a statement that removes rows. */
    public void truncate(String text, Origin origin) {
        String problem = BadInputException.quote(text) + IS_A_TRUNCATE
                + "which Sluice cannot apply; empty the table yourself, and set the truncate policy to go on";
        switch (truncates) {
            case FAIL -> throw new IllegalStateException(origin.locate(problem));
            case DEAD_LETTER -> throw new BadInputException(problem);
            case SKIP -> skip();
        }
    }

    /** Counts a line that is passed over on purpose. */
    public void skip() {
        skippedLines++;
    }

    /**
     * Replaces the staged changes by what the hooks make of them. Like staging, it may throw a
     * {@link BadInputException}.
     */
    public void applyHooks() {
        if (hooks != null) {
            List<Change> parsed = List.copyOf(staged);
            staged.clear();
            parsed.forEach(change -> hooks.accept(change, staged::add));
        }
    }

    /** Hands on the staged changes. */
    public void publish() {
        for (int i = 0; i < staged.size(); i++) {
            changes.accept(staged.get(i));
        }
        staged.clear();
    }

    /** Returns whether a line's one change may go to {@link #publishAtOnce} instead of being staged. */
    public boolean takesChangesAtOnce() {
        return hooks == null;
    }

    public void publishAtOnce(Change change) {
        linesPublishedAtOnce++;
        changes.accept(change);
    }

    /** Drops the staged changes, and sets their input aside. */
    public void refuse(String reason, Origin origin, byte[] input) {
        discard();
        setAside(reason, origin, input);
    }

    public void discard() {
        staged.clear();
    }

    /** Emits a dead letter for some other input, and keeps the staged changes. */
    public void setAside(String reason, Origin origin, byte[] input) {
        letters.accept(DeadLetter.of(STAGE, reason, origin, input));
    }

    public long skippedLines() {
        return skippedLines;
    }

    public long linesPublishedAtOnce() {
        return linesPublishedAtOnce;
    }

    private static boolean sameKey(PackedRow before, PackedRow after) {
        if (!before.schema().equals(after.schema())) {
            throw new BadInputException(
                    "the line before is the old image of another table or width; keep each pair of images together");
        }
        return RowBytes.keysEqual(before, after);
    }

    /**
     * Fills the update's missing cells from the old image, because a row that moves to a new key has no stored cells to
     * keep.
     */
    private static PackedRow completed(PackedRow after, PackedRow before) {
        RowBuilder row = after.toBuilder();
        for (int i = 0; i < after.schema().size(); i++) {
            if (after.isMissing(i) && before.isMissing(i)) {
                throw new BadInputException(
                        "the key changes from %s, but column '%s' is in neither image, so its value would be lost; have the source log whole rows"
                                .formatted(
                                        before.describeKey(),
                                        after.schema().column(i).name()));
            }
            if (after.isMissing(i)) {
                row.copy(i, before, i);
            }
        }
        return row.build();
    }
}
