package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.DeadLetterQueue;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Configures a {@link CdcParser}. */
public final class CdcParserBuilder {
    private String delimiter = "|";
    private int quote = Syntax.NO_QUOTE;
    private boolean backslashEscapes;
    private @Nullable String nullMarker = "\\N";
    private @Nullable String missingMarker;
    private Charset charset = UTF_8;
    private int maxLineBytes = Syntax.NO_CHOSEN_LIMIT;

    private String fields = "op,columns";
    private int skipFields;
    private int skipTrailingFields;
    private List<String> columns = List.of();
    private int optionalColumns;
    private boolean acceptNewColumns;
    private boolean header;
    private int skipLines;
    private List<String> skipColumns = List.of();
    private final Map<LineKind, List<String>> codes = new EnumMap<>(Map.of(
            LineKind.INSERT,
            List.of("I"),
            LineKind.UPDATE,
            List.of("U"),
            LineKind.DELETE,
            List.of("D"),
            LineKind.TRUNCATE,
            List.of("T")));
    private TruncatePolicy truncates = TruncatePolicy.FAIL;
    private TombstonePolicy tombstones = TombstonePolicy.FAIL;

    private ZoneId zone = ZoneOffset.UTC;
    private boolean hexBinary;
    private boolean zeroDatesAreNull;
    private boolean cutFractions;
    private final Map<String, String> patterns = new HashMap<>();

    private @Nullable SchemaProvider schemas;
    private @Nullable String table;
    private final Map<String, String> tableNames = new LinkedHashMap<>();
    private @Nullable Pattern includedTables;

    private ChangeHooks hooks = new ChangeHooks();
    private DeadLetterQueue.Policy badLines = DeadLetterQueue.Policy.FAIL;
    private @Nullable String uid;

    CdcParserBuilder() {}

    /** Sets the literal text between fields, of any length. */
    public CdcParserBuilder delimiter(String text) {
        delimiter = text;
        return this;
    }

    /** Lets this ASCII character enclose a field. Inside, it is doubled, and delimiters and line breaks are text. */
    public CdcParserBuilder quote(char character) {
        quote = character;
        return this;
    }

    public CdcParserBuilder noQuote() {
        quote = Syntax.NO_QUOTE;
        return this;
    }

    /** Sets whether a backslash escapes the next character. It applies only without a quote character. */
    public CdcParserBuilder backslashEscapes(boolean escapes) {
        backslashEscapes = escapes;
        return this;
    }

    /** Sets the unquoted text that means null, which may be empty. Null means that there is none. */
    public CdcParserBuilder nullMarker(@Nullable String text) {
        nullMarker = text;
        return this;
    }

    /** Sets the unquoted text that means "leave this cell as it is", which may be empty. By default there is none. */
    public CdcParserBuilder missingMarker(@Nullable String text) {
        missingMarker = text;
        return this;
    }

    /** Sets the feed's charset, which must keep ASCII as it is. The default is UTF-8. */
    public CdcParserBuilder charset(Charset feedCharset) {
        charset = feedCharset;
        return this;
    }

    /** Sets the longest line. The default is 32 MiB, which is above the largest row that Kudu takes, or a sixteenth of the heap if that is less. */
    public CdcParserBuilder maxLineBytes(int bytes) {
        maxLineBytes = (int) Checks.positive("maxLineBytes", bytes);
        return this;
    }

    /**
     * Says what a line holds, in order. The default is {@code op,columns}; without {@code op}, every line is an insert. Before
     * {@code columns} may come {@code op}, {@code table} and {@code schema}. On either side may come {@code skip}, {@code @name}
     * to store a field in that column, and {@code before} or {@code before-key} for the old row or its key. {@code op@name}
     * stores the operation's code as well.
     */
    public CdcParserBuilder fields(String layout) {
        fields = layout;
        return this;
    }

    /** Skips this many fields just before the columns. */
    public CdcParserBuilder skipFields(int count) {
        skipFields = count;
        return this;
    }

    /** Skips this many fields at the end of each line. */
    public CdcParserBuilder skipTrailingFields(int count) {
        skipTrailingFields = count;
        return this;
    }

    /** Names the feed's columns when they are not the table's, in its order. {@code -} skips one. */
    public CdcParserBuilder columns(String... names) {
        columns = List.of(names);
        return this;
    }

    /** Lets lines lack up to this many of the last columns, as those do that were written before the columns were added. */
    public CdcParserBuilder optionalColumns(int count) {
        optionalColumns = count;
        return this;
    }

    /**
     * Sets whether a line with more fields is taken to end in the columns that the table has gained since the job first ran. Allow
     * this only if the source always adds its columns last, since the parser cannot tell.
     */
    public CdcParserBuilder acceptNewColumns(boolean accept) {
        acceptNewColumns = accept;
        return this;
    }

    /** Skips this many lines, such as a title, at the start of each message or file. Blank lines count. */
    public CdcParserBuilder skipLines(int count) {
        skipLines = count;
        return this;
    }

    /** Skips the fields that have one of these names in the header. */
    public CdcParserBuilder skipColumns(String... names) {
        skipColumns = List.of(names);
        return this;
    }

    /** Sets whether the first line of each message or file names the fields. */
    public CdcParserBuilder header(boolean present) {
        header = present;
        return this;
    }

    /** Replaces the codes of one kind of line. The defaults are I, U, D and T; case does not matter. */
    public CdcParserBuilder codes(LineKind kind, String... kindCodes) {
        codes.put(kind, List.of(kindCodes));
        return this;
    }

    public CdcParserBuilder truncates(TruncatePolicy policy) {
        truncates = policy;
        return this;
    }

    /** Sets what a Kafka message without a value does. By default it fails the job, since it may be all that is left of a delete. */
    public CdcParserBuilder tombstones(TombstonePolicy policy) {
        tombstones = policy;
        return this;
    }

    /** Sets whether MySQL's {@code 0000-00-00} is read as null, instead of being refused. */
    public CdcParserBuilder zeroDatesAreNull(boolean areNull) {
        zeroDatesAreNull = areNull;
        return this;
    }

    /** Sets whether a time that is finer than Kudu's microsecond is cut to it, instead of being refused. */
    public CdcParserBuilder cutFractions(boolean cut) {
        cutFractions = cut;
        return this;
    }

    /** Sets the zone of times that carry no offset. The default is UTC. */
    public CdcParserBuilder timeZone(ZoneId timeZone) {
        zone = timeZone;
        return this;
    }

    /** Sets whether binary cells are hexadecimal instead of base64. */
    public CdcParserBuilder hexBinary(boolean hex) {
        hexBinary = hex;
        return this;
    }

    /**
     * Reads a date or timestamp column with a {@link DateTimeFormatter} pattern, or a numeric one with a {@link
     * java.text.DecimalFormat} pattern. Names are English, unless a language tag follows, as in {@code #,##0.00@de}. A count since 1970 has the pattern {@code epoch-days}, {@code epoch-seconds}, {@code epoch-millis}, {@code epoch-micros} or {@code epoch-nanos}.
     */
    public CdcParserBuilder pattern(String column, String pattern) {
        patterns.put(column, pattern);
        return this;
    }

    /** Declares the one table of the feed. */
    public CdcParserBuilder schema(TableSchema schema) {
        return table(schema.table()).schemas(SchemaProvider.of(schema));
    }

    /** Names the one table of the feed. */
    public CdcParserBuilder table(String name) {
        table = name;
        return this;
    }

    public CdcParserBuilder schemas(SchemaProvider provider) {
        schemas = Checks.serializable("The schema provider", provider);
        return this;
    }

    /** Sends the lines of a source table, named as {@code table} or {@code schema.table}, to a table of another name. */
    public CdcParserBuilder mapTable(String source, String target) {
        tableNames.put(source, target);
        return this;
    }

    /** Skips the lines of each source table whose name, as {@code table} or {@code schema.table}, does not match. */
    public CdcParserBuilder includeTables(String regex) {
        includedTables = Pattern.compile(regex);
        return this;
    }

    public CdcParserBuilder hooks(ChangeHooks changeHooks) {
        hooks = Checks.serializable("The hooks", changeHooks);
        return this;
    }

    /** Sets bad lines aside instead of failing the job, within the error budget. */
    public CdcParserBuilder deadLetters(DeadLetterDestination destination) {
        badLines = DeadLetterQueue.Policy.of(destination, badLines.budget());
        return this;
    }

    public CdcParserBuilder errorBudget(ErrorBudget budget) {
        badLines = new DeadLetterQueue.Policy(badLines.destination(), budget);
        return this;
    }

    /** Sets the uid of the operator that {@link CdcParser#parse} adds. */
    public CdcParserBuilder uid(String operatorUid) {
        uid = operatorUid;
        return this;
    }

    /** Returns whether the fields include the table, so that {@link #table} is not needed. */
    public boolean linesNameTheirTable() {
        return layout().has(LineLayout.Role.TABLE);
    }

    /** Returns whether the fields include the operation, without which every line is an insert. */
    public boolean linesNameTheirOperation() {
        return layout().has(LineLayout.Role.OP);
    }

    private LineLayout layout() {
        return new LineLayout(
                LineLayout.partsOf(fields, skipFields, skipTrailingFields),
                columns,
                optionalColumns,
                acceptNewColumns,
                header,
                skipLines,
                skipColumns,
                LineLayout.kindsOf(codes),
                truncates,
                tombstones);
    }

    /** Checks the settings, and reads the schemas of the tables named so far. Those fix the columns' order for the job's life. */
    public CdcParser build() {
        if (schemas == null) {
            throw new IllegalArgumentException(
                    "The parser does not know the columns; call schema(...) or schemas(...)");
        }
        Syntax syntax = new Syntax(
                delimiter,
                quote,
                backslashEscapes && quote == Syntax.NO_QUOTE,
                nullMarker,
                missingMarker,
                charset.name(),
                maxLineBytes);
        LineLayout layout = layout();
        checkArgument(
                skipColumns.isEmpty() || (header && columns.isEmpty()),
                "Skipping columns by name needs a header that names them; among listed columns, write - for one to skip");
        ValueFormats values = new ValueFormats(zone, hexBinary, Map.copyOf(patterns), zeroDatesAreNull, cutFractions);
        TableRules tables = TableRules.of(layout, schemas, table, tableNames, includedTables);
        if (!layout.has(LineLayout.Role.TABLE)) {
            tables.pinned().values().forEach(schema -> patterns.keySet().forEach(schema::indexOf));
        }
        return new CdcParser(syntax, layout, values, tables, hooks, badLines, uid);
    }
}
