package dev.sluice.cdc.internal.delimited;

import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a message's key as the key of a row. It is written like a line, with only the key's columns; in a feed of several
 * tables, the fields {@code table} and {@code schema} precede them. Not thread-safe.
 */
final class TombstoneKeys {
    private final FeedTables tables;
    private final LineScanner key;
    private final LineLayout layout;

    TombstoneKeys(DelimitedFormat format, FeedTables tables, boolean isOneTable) {
        this.tables = tables;
        key = new LineScanner(format.syntax());
        layout = format.layout()
                .keepingOnly(
                        isOneTable
                                ? List.of(LineLayout.Role.COLUMNS)
                                : List.of(LineLayout.Role.TABLE, LineLayout.Role.SCHEMA, LineLayout.Role.COLUMNS));
    }

    /** Returns a row that has only its key, or null if its table is filtered out. */
    @Nullable
    PackedRow read(byte[] utf8) {
        if (utf8.length == 0) {
            throw new BadInputException("its message has no key");
        }
        key.reset(utf8);
        key.scan(0, utf8.length);
        if (key.fault() != null || key.next() < utf8.length) {
            throw new BadInputException(key.fault() != null ? key.fault() : "its key holds a line break; quote it");
        }
        boolean named = layout.has(LineLayout.Role.TABLE);
        String expected = named ? "the table's name, as lines give it, and then " : "";
        if (key.fields() < layout.parts().size()) {
            throw unfit(expected + "the key's columns");
        }
        FeedTable table = tables.of(key, layout.indexOf(LineLayout.Role.TABLE), layout.indexOf(LineLayout.Role.SCHEMA));
        if (table == null) {
            return null;
        }
        LinePlan plan = table.planForKey(layout);
        if (plan.fields() != key.fields()) {
            throw unfit(expected + table.keyColumns());
        }
        return plan.row(key, true);
    }

    private BadInputException unfit(String expected) {
        return new BadInputException("its key %s has %d fields, but must hold %s"
                .formatted(BadInputException.quote(key.wholeText()), key.fields(), expected));
    }
}
