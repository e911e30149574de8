package dev.sluice.cdc;

import dev.sluice.cdc.internal.values.ValueFormats;
import dev.sluice.core.options.Options;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ReadableConfig;

/**
 * The settings of a parser that may differ between the tables of a feed. On the {@link CdcParserBuilder} they apply to
 * every table, and within {@link CdcParserBuilder#forTable} to one.
 */
@PublicEvolving
public abstract sealed class TableSettings<B extends TableSettings<B>>
        permits CdcParserBuilder, TableSettings.OneTable {
    List<String> columns = List.of();
    int optionalColumns;
    boolean acceptNewColumns;
    private ZoneId zone = ZoneOffset.UTC;
    private boolean hexBinary;
    private boolean zeroDatesAreNull;
    private boolean cutFractions;
    private final Map<String, String> patterns = new HashMap<>();

    /** The settings of one table. */
    static final class OneTable extends TableSettings<OneTable> {}

    TableSettings() {}

    /** Names the feed's columns when they are not the table's, in its order. {@code -} skips one. */
    public B columns(String... names) {
        columns = List.of(names);
        return self();
    }

    /**
     * Lets lines lack up to this many of the last columns, as those do that were written before the columns were added.
     */
    public B optionalColumns(int count) {
        optionalColumns = count;
        return self();
    }

    /**
     * Sets whether a line with more fields is taken to end in the columns that the table has gained since the job first
     * ran. Allow this only if the source always adds its columns last, since the parser cannot tell.
     */
    public B acceptNewColumns(boolean accept) {
        acceptNewColumns = accept;
        return self();
    }

    /** Sets whether MySQL's {@code 0000-00-00} is read as null, instead of being refused. */
    public B zeroDatesAreNull(boolean areNull) {
        zeroDatesAreNull = areNull;
        return self();
    }

    /** Sets whether a time that is finer than Kudu's microsecond is cut to it, instead of being refused. */
    public B cutFractions(boolean cut) {
        cutFractions = cut;
        return self();
    }

    /** Sets the zone of times that carry no offset. The default is UTC. */
    public B timeZone(ZoneId timeZone) {
        zone = timeZone;
        return self();
    }

    /** Sets whether binary cells are hexadecimal instead of base64. */
    public B hexBinary(boolean hex) {
        hexBinary = hex;
        return self();
    }

    /**
     * Reads a date or timestamp column with a {@link DateTimeFormatter} pattern, or a numeric one with a
     * {@link java.text.DecimalFormat} pattern. Names are English, unless a language tag follows, as in
     * {@code #,##0.00@de}. A count since 1970 has the pattern {@code epoch-days}, {@code epoch-seconds},
     * {@code epoch-millis}, {@code epoch-micros} or {@code epoch-nanos}.
     */
    public B pattern(String column, String pattern) {
        patterns.put(column, pattern);
        return self();
    }

    final void configureTable(ReadableConfig config) {
        Options.applyList(config, CdcOptions.COLUMNS, this::columns);
        Options.apply(config, CdcOptions.OPTIONAL_COLUMNS, this::optionalColumns);
        Options.apply(config, CdcOptions.ACCEPT_NEW_COLUMNS, this::acceptNewColumns);
        Options.apply(config, CdcOptions.TIME_ZONE, name -> timeZone(ZoneId.of(name.strip())));
        Options.apply(config, CdcOptions.HEX_BINARY, this::hexBinary);
        Options.apply(config, CdcOptions.ZERO_DATES, choice -> zeroDatesAreNull(choice == CdcOptions.ZeroDates.NULL));
        Options.apply(config, CdcOptions.CUT_FRACTIONS, this::cutFractions);
        Options.applyEach(config, CdcOptions.PATTERNS, this::pattern);
    }

    /** Returns a copy, for a table to change. */
    final TableSettings<?> copy() {
        OneTable copy = new OneTable()
                .columns(columns.toArray(String[]::new))
                .optionalColumns(optionalColumns)
                .acceptNewColumns(acceptNewColumns)
                .timeZone(zone)
                .hexBinary(hexBinary)
                .zeroDatesAreNull(zeroDatesAreNull)
                .cutFractions(cutFractions);
        patterns.forEach(copy::pattern);
        return copy;
    }

    final ValueFormats values() {
        return new ValueFormats(zone, hexBinary, Map.copyOf(patterns), zeroDatesAreNull, cutFractions);
    }

    @SuppressWarnings("unchecked")
    private B self() {
        return (B) this;
    }
}
