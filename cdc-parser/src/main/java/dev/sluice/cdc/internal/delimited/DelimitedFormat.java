package dev.sluice.cdc.internal.delimited;

import dev.sluice.cdc.internal.ChangeOutput;
import dev.sluice.cdc.internal.Format;
import dev.sluice.cdc.internal.TableResolver;
import dev.sluice.cdc.internal.values.ValueFormats;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.util.Map;

/**
 * The format of lines of delimited fields.
 *
 * @param usual how to read the lines of a table that has no settings of its own. The fields before the columns are the
 *     same for all tables.
 * @param loneOldImagesAreBad whether an old image at a message's end is a bad line, as it must be where no update can
 *     follow
 */
public record DelimitedFormat(
        Syntax syntax, TableFormat usual, Map<String, TableFormat> byTable, boolean loneOldImagesAreBad)
        implements Format {
    /** How the lines of one table are read. */
    public record TableFormat(LineLayout layout, ValueFormats values) implements Serializable {}

    TableFormat of(String table) {
        return byTable.getOrDefault(table, usual);
    }

    LineLayout layout() {
        return usual.layout();
    }

    @Override
    public TableSchema schemaOfChanges(TableSchema table) {
        TableFormat own = of(table.table());
        return new LinePlan(table, own.layout(), own.values()).schema();
    }

    @Override
    public int lineLimit() {
        return syntax.lineLimit();
    }

    @Override
    public String lineIsTooLong() {
        return syntax.lineIsTooLong();
    }

    @Override
    public Format.Reader newReader(TableResolver tables, ChangeOutput out) {
        return new DelimitedReader(this, tables, out);
    }
}
