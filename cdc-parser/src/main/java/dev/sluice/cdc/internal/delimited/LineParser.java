package dev.sluice.cdc.internal.delimited;

import dev.sluice.cdc.LineKind;
import dev.sluice.core.BadInputException;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the fields that come before a line's row: its operation and its table. Not thread-safe. */
final class LineParser {
    private final DelimitedFormat format;
    private final FeedTables tables;
    private final int opField;
    private final @Nullable LineKind[] kindsByLetter;

    LineParser(DelimitedFormat format, FeedTables tables) {
        this.format = format;
        this.tables = tables;
        opField = format.layout().indexOf(LineLayout.Role.OP);
        kindsByLetter =
                IntStream.range(0, 256).mapToObj(format.layout()::kindOfLetter).toArray(LineKind[]::new);
    }

    LineKind kindOf(LineScanner line) {
        if (opField < 0) {
            return LineKind.INSERT;
        }
        if (line.fields() <= opField) {
            throw new BadInputException("the line has only %d fields and ends before its operation%s"
                    .formatted(line.fields(), Hints.forLine(line, format)));
        }
        int start = line.start(opField);
        LineKind kind = line.end(opField) == start + 1
                ? kindsByLetter[line.bytes(opField)[start] & 0xFF]
                : format.layout().kinds().get(line.text(opField).strip().toUpperCase(Locale.ROOT));
        if (kind == null) {
            String hint = Hints.forLine(line, format);
            throw new BadInputException("%s, %s, is not one of the operations %s%s"
                    .formatted(
                            format.layout().header() ? "the operation's field" : "field " + (opField + 1),
                            BadInputException.quote(line.text(opField)),
                            format.layout().kinds().keySet(),
                            hint.isEmpty() ? Hints.forOperation(format) : hint));
        }
        return kind;
    }

    /** Returns the line's table, or null if its lines are skipped. */
    @Nullable
    FeedTable tableOf(LineScanner line) {
        return tables.of(line);
    }
}
