package dev.sluice.cdc.internal.delimited;

import dev.sluice.cdc.internal.values.CellParser;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Column;
import dev.sluice.core.RowBuilder;

/**
 * Reads one field of a line into one column. It deals with markers and empty fields, and leaves values to its
 * {@link CellParser}.
 */
record FieldParser(int field, CellParser cell) {
    boolean isKey() {
        return cell.column().key();
    }

    boolean hasValue(LineScanner line) {
        return !line.isMarker(field) && line.end(field) > line.start(field);
    }

    void parse(LineScanner line, RowBuilder row, boolean onlyKeyRequired) {
        Column column = cell.column();
        if (!line.isMarker(field)) {
            if (column.type().isText() && !line.isUtf8(field)) {
                throw refusal(
                        line, "has bytes that are not valid in the feed's charset; set the charset that the feed uses");
            }
            if (cell.parse(line.bytes(field), line.start(field), line.end(field), line.isQuoted(field), row)) {
                return;
            }
        }
        boolean missing = line.isMissing(field);
        if (!column.nullable() && (column.key() || !(missing || onlyKeyRequired))) {
            throw refusal(
                    line,
                    "stands for no value, but the column needs one; give a value"
                            + (column.key() ? "" : " or make the column nullable"));
        }
        if (!missing) {
            row.setNull(cell.index());
        }
    }

    private BadInputException refusal(LineScanner line, String problem) {
        return BadInputException.inColumn(cell.column(), line.text(field), problem);
    }
}
