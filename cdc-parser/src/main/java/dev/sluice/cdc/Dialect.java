package dev.sluice.cdc;

import org.apache.flink.annotation.PublicEvolving;

/** The settings of a known feed. Each is only a start: any of them can be changed on the builder. */
@PublicEvolving
public enum Dialect {
    /** The operation and then the columns, between bars, with no quoting. {@code \N} is null. */
    PLAIN,
    /**
     * TiCDC's CSV: operation, table, schema, columns. If the feed has the commit timestamp, the is-update flag or the
     * handle key, skip one field for each.
     */
    TICDC,
    /** AWS DMS's CSV for one table: the operation and then the columns. An empty field is null. */
    AWS_DMS;

    CdcParserBuilder configure(CdcParserBuilder parser) {
        return switch (this) {
            case PLAIN -> parser;
            case TICDC ->
                parser.delimiter(",").quote('"').backslashEscapes(true).fields("op,table,schema,columns");
            case AWS_DMS -> parser.delimiter(",").quote('"').nullMarker("");
        };
    }
}
