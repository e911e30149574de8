package dev.sluice.cdc;

import static org.apache.flink.configuration.ConfigOptions.key;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/** The options that {@link CdcParserBuilder#configure} reads. Each one that is given changes what the dialect has set. */
@PublicEvolving
public final class CdcOptions {
    public static final ConfigOption<Dialect> DIALECT = key("cdc.dialect")
            .enumType(Dialect.class)
            .defaultValue(Dialect.PLAIN)
            .withDescription("The settings to start from: plain, ticdc or aws-dms.");
    public static final ConfigOption<String> DELIMITER = key("cdc.delimiter")
            .stringType()
            .noDefaultValue()
            .withDescription("The literal text between fields; \\t and \\x01 may be typed so.");
    public static final ConfigOption<String> QUOTE = key("cdc.quote")
            .stringType()
            .noDefaultValue()
            .withDescription("The character that encloses a field; empty for none.");
    public static final ConfigOption<Boolean> ESCAPES = key("cdc.escapes")
            .booleanType()
            .noDefaultValue()
            .withDescription("Whether a backslash escapes, when there is no quote.");
    public static final ConfigOption<String> NULL = key("cdc.null")
            .stringType()
            .noDefaultValue()
            .withDescription("The text that means null, which may be empty.");
    public static final ConfigOption<String> MISSING = key("cdc.missing")
            .stringType()
            .noDefaultValue()
            .withDescription("The text that leaves a cell as it is, which may be empty.");
    public static final ConfigOption<String> CHARSET =
            key("cdc.charset").stringType().noDefaultValue().withDescription("The feed's charset; by default UTF-8.");
    public static final ConfigOption<MemorySize> MAX_LINE_BYTES = key("cdc.max-line-bytes")
            .memoryType()
            .noDefaultValue()
            .withDescription("The longest line; by default 32 MiB, or a sixteenth of the heap if that is less.");
    public static final ConfigOption<String> FIELDS = key("cdc.fields")
            .stringType()
            .noDefaultValue()
            .withDescription("What a line holds, as in op,table,schema,@commit_ts,columns.");
    public static final ConfigOption<Integer> SKIP_FIELDS = key("cdc.skip-fields")
            .intType()
            .noDefaultValue()
            .withDescription("How many fields to skip just before the columns.");
    public static final ConfigOption<Integer> SKIP_TRAILING_FIELDS = key("cdc.skip-trailing-fields")
            .intType()
            .noDefaultValue()
            .withDescription("How many fields to skip at the end.");
    public static final ConfigOption<Boolean> HEADER = key("cdc.header")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether each message or file starts with the fields' names.");
    public static final ConfigOption<Integer> SKIP_LINES = key("cdc.skip-lines")
            .intType()
            .noDefaultValue()
            .withDescription("How many lines, such as a title, to skip at the start of each message or file.");
    public static final ConfigOption<String> SKIP_COLUMNS = key("cdc.skip-columns")
            .stringType()
            .noDefaultValue()
            .withDescription("The names in the header whose fields are skipped.");
    public static final ConfigOption<Map<String, String>> CODES = key("cdc.codes")
            .mapType()
            .noDefaultValue()
            .withDescription(
                    "The codes of insert, update, delete, before, truncate or skip, as in cdc.codes.update=U,A.");
    public static final ConfigOption<TruncatePolicy> TRUNCATES = key("cdc.truncates")
            .enumType(TruncatePolicy.class)
            .defaultValue(TruncatePolicy.FAIL)
            .withDescription("What a truncate does: fail, dead-letter or skip.");
    public static final ConfigOption<TombstonePolicy> TOMBSTONES = key("cdc.tombstones")
            .enumType(TombstonePolicy.class)
            .defaultValue(TombstonePolicy.FAIL)
            .withDescription(
                    "What a Kafka tombstone does: fail, skip, or delete the row that its key names. The command line skips them if no topic is compacted.");
    public static final ConfigOption<Map<String, String>> TABLE_NAMES = key("cdc.table")
            .mapType()
            .noDefaultValue()
            .withDescription("A source table's target, as in cdc.table.shop.item=items.");
    public static final ConfigOption<String> INCLUDE_TABLES = key("cdc.include-tables")
            .stringType()
            .noDefaultValue()
            .withDescription("A regular expression for the source tables to read.");
    public static final ConfigOption<Map<String, String>> FOR_TABLE = key("cdc.for")
            .mapType()
            .noDefaultValue()
            .withDescription("A setting for one target table, as in cdc.for.items.optional-columns=1.");
    public static final ConfigOption<String> COLUMNS = key("cdc.columns")
            .stringType()
            .noDefaultValue()
            .withDescription("The feed's columns, if not the table's in its order; - skips one.");
    public static final ConfigOption<Integer> OPTIONAL_COLUMNS = key("cdc.optional-columns")
            .intType()
            .noDefaultValue()
            .withDescription("How many of the last columns a line may lack.");
    public static final ConfigOption<Boolean> ACCEPT_NEW_COLUMNS = key("cdc.accept-new-columns")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether a wider line ends in the columns that the table has gained.");
    public static final ConfigOption<String> TIME_ZONE = key("cdc.time-zone")
            .stringType()
            .noDefaultValue()
            .withDescription("The zone of times without an offset; by default UTC.");
    public static final ConfigOption<Boolean> HEX_BINARY = key("cdc.hex-binary")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether binary cells are hexadecimal instead of base64.");
    public static final ConfigOption<ZeroDates> ZERO_DATES = key("cdc.zero-dates")
            .enumType(ZeroDates.class)
            .defaultValue(ZeroDates.REFUSE)
            .withDescription("What becomes of 0000-00-00: refuse or null.");
    public static final ConfigOption<Boolean> CUT_FRACTIONS = key("cdc.cut-fractions")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether a time finer than a microsecond is cut instead of refused.");
    public static final ConfigOption<Map<String, String>> PATTERNS = key("cdc.pattern")
            .mapType()
            .noDefaultValue()
            .withDescription("A column's pattern, as in cdc.pattern.day=dd/MM/yyyy or cdc.pattern.at=epoch-millis.");

    /** The options that {@link #FOR_TABLE} can also give for one table. */
    public static final List<ConfigOption<?>> FOR_ONE_TABLE = List.of(
            COLUMNS, OPTIONAL_COLUMNS, ACCEPT_NEW_COLUMNS, TIME_ZONE, HEX_BINARY, ZERO_DATES, CUT_FRACTIONS, PATTERNS);

    public static final List<ConfigOption<?>> ALL = ImmutableList.<ConfigOption<?>>builder()
            .add(
                    DIALECT,
                    DELIMITER,
                    QUOTE,
                    ESCAPES,
                    NULL,
                    MISSING,
                    CHARSET,
                    MAX_LINE_BYTES,
                    FIELDS,
                    SKIP_FIELDS,
                    SKIP_TRAILING_FIELDS)
            .add(HEADER, SKIP_LINES, SKIP_COLUMNS, CODES, TRUNCATES, TOMBSTONES, TABLE_NAMES, INCLUDE_TABLES)
            .addAll(FOR_ONE_TABLE)
            .add(FOR_TABLE)
            .build();

    /** The values of {@link #ZERO_DATES}. */
    public enum ZeroDates {
        REFUSE,
        NULL
    }

    private CdcOptions() {}
}
