package dev.sluice.cdc;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns the fields of one line into changes. Not thread-safe. */
final class LineParser {
    private final CdcParser parser;
    private final FeedTables tables;
    private final int opField;
    private final @Nullable LineKind[] kindsByLetter;

    LineParser(CdcParser parser, FeedTables tables) {
        this.parser = parser;
        this.tables = tables;
        opField = parser.layout.indexOf(LineLayout.Role.OP);
        kindsByLetter =
                IntStream.range(0, 256).mapToObj(parser.layout::kindOfLetter).toArray(LineKind[]::new);
    }

    LineKind kindOf(LineScanner line) {
        if (opField < 0) {
            return LineKind.INSERT;
        }
        if (line.fields() <= opField) {
            throw new BadInputException("the line has only %d fields and ends before its operation%s"
                    .formatted(line.fields(), Hints.forLine(line, parser)));
        }
        int start = line.start(opField);
        LineKind kind = line.end(opField) == start + 1
                ? kindsByLetter[line.bytes(opField)[start] & 0xFF]
                : parser.layout.kinds().get(line.text(opField).strip().toUpperCase(Locale.ROOT));
        if (kind == null) {
            String hint = Hints.forLine(line, parser);
            throw new BadInputException("%s, %s, is not one of the operations %s%s"
                    .formatted(
                            parser.layout.header() ? "the operation's field" : "field " + (opField + 1),
                            BadInputException.quote(line.text(opField)),
                            parser.layout.kinds().keySet(),
                            hint.isEmpty() ? Hints.forOperation(parser) : hint));
        }
        return kind;
    }

    /** Returns the line's table, or null if its lines are skipped. */
    @Nullable
    FeedTable tableOf(LineScanner line) {
        return tables.of(line);
    }

    /** Adds the changes of an insert, update or delete. {@code oldRow} is from a line before this one, if any gave it. */
    void parse(
            LineScanner line,
            LineKind kind,
            LinePlan plan,
            @Nullable PackedRow oldRow,
            Origin origin,
            List<Change> out) {
        PackedRow before = oldRow != null || kind == LineKind.INSERT ? oldRow : plan.oldRow(line);
        if (kind == LineKind.DELETE) {
            out.add(new Change(Operation.DELETE, before != null ? before : plan.row(line, true), origin));
            return;
        }
        PackedRow row = plan.row(line, false);
        if (before != null && !sameKey(before, row)) {
            row = completed(row, before);
            out.add(new Change(Operation.DELETE, before, origin));
        }
        out.add(new Change(
                kind == LineKind.INSERT ? Operation.INSERT : row.isComplete() ? Operation.UPSERT : Operation.UPDATE,
                row,
                origin));
    }

    private static boolean sameKey(PackedRow before, PackedRow after) {
        if (!before.schema().equals(after.schema())) {
            throw new BadInputException(
                    "the line before is the old image of another table or width; keep each pair of images together");
        }
        int[] keys = after.schema().keyIndexes();
        return before.cellsEqual(keys, after, keys);
    }

    /** A row that moves to a new key has no stored cells to keep, so what the update leaves out must come from the old image. */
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
