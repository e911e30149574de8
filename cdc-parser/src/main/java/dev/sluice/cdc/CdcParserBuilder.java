package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.sluice.cdc.internal.TableRules;
import dev.sluice.cdc.internal.delimited.DelimitedFormat;
import dev.sluice.cdc.internal.delimited.LineLayout;
import dev.sluice.cdc.internal.delimited.Syntax;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.options.DeadLetterOptions;
import java.nio.charset.Charset;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** Configures a {@link CdcParser}. */
@PublicEvolving
public final class CdcParserBuilder extends TableSettings<CdcParserBuilder> {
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
    private TruncatePolicy truncates = CdcOptions.TRUNCATES.defaultValue();
    private TombstonePolicy tombstones = CdcOptions.TOMBSTONES.defaultValue();

    private @Nullable SchemaProvider schemas;
    private @Nullable String table;
    private final Map<String, String> tableNames = new LinkedHashMap<>();
    private @Nullable Pattern includedTables;

    private final ListMultimap<String, Consumer<TableSettings<?>>> settingsByTable = LinkedListMultimap.create();

    private @Nullable ChangeHooks hooks;
    private DeadLetterQueue.Policy badLines = DeadLetterQueue.Policy.FAIL;
    private @Nullable String uid;

    CdcParserBuilder() {}

    /**
     * Applies the {@link CdcOptions} and {@link DeadLetterOptions} that are given, the dialect first, and leaves the
     * rest as it is.
     */
    public CdcParserBuilder configure(ReadableConfig config) {
        ParserConfiguration.apply(config, this);
        return this;
    }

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

    /** Sets the unquoted text that means null, which may be empty. Pass null for no such marker. */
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

    /**
     * Sets the longest line. The default is 32 MiB, which is above the largest row that Kudu takes, or a sixteenth of
     * the heap if that is less.
     */
    public CdcParserBuilder maxLineBytes(int bytes) {
        maxLineBytes = (int) Checks.positive("maxLineBytes", bytes);
        return this;
    }

    /**
     * Says what a line holds, in order. The default is {@code op,columns}; without {@code op}, every line is an insert.
     *
     * <p>{@code op}, {@code table} and {@code schema} may come before {@code columns}. These may come on either side of
     * it: {@code skip}; {@code @name}, which stores the field in that column; and {@code before} or {@code before-key},
     * for the old row or its key. {@code op@name} stores the operation's code as well.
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

    /**
     * Sets what a Kafka message without a value does. By default it fails the job, since it may be all that is left of
     * a delete.
     */
    public CdcParserBuilder tombstones(TombstonePolicy policy) {
        tombstones = policy;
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

    /**
     * Changes settings for the lines of one target table, as in {@code forTable("items", items ->
     * items.optionalColumns(1))}.
     */
    public CdcParserBuilder forTable(String target, Consumer<TableSettings<?>> changes) {
        settingsByTable.put(target, changes);
        return this;
    }

    public CdcParserBuilder hooks(ChangeHooks changeHooks) {
        hooks = Checks.serializable("The hooks", changeHooks);
        return this;
    }

    /** Sets bad lines aside instead of failing the job, within {@link ErrorBudget#DEFAULT}. */
    public CdcParserBuilder deadLetters(DeadLetterDestination destination) {
        return deadLetters(destination, ErrorBudget.DEFAULT);
    }

    public CdcParserBuilder deadLetters(DeadLetterDestination destination, ErrorBudget budget) {
        badLines = DeadLetterQueue.Policy.of(destination, budget);
        return this;
    }

    /** Sets the uid of the operator that {@link CdcParser#parse} adds. */
    public CdcParserBuilder uid(String operatorUid) {
        uid = operatorUid;
        return this;
    }

    /**
     * Checks the settings, and reads the schemas of the tables named so far. Those fix the columns' order for the job's
     * life.
     */
    public CdcParser build() {
        return build(false);
    }

    CdcParser build(boolean loneOldImagesAreBad) {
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
        DelimitedFormat.TableFormat usual = formatOf(this);
        boolean linesNameTheirTable = usual.layout().has(LineLayout.Role.TABLE);
        checkArgument(
                linesNameTheirTable || settingsByTable.isEmpty(),
                "Settings for one table need lines that name their table; give them for the whole feed instead");
        TableRules tables = TableRules.of(
                linesNameTheirTable, schemas, table, tableNames, includedTables, settingsByTable.keySet());
        if (!linesNameTheirTable) {
            tables.pinned()
                    .values()
                    .forEach(schema -> usual.values().patterns().keySet().forEach(schema::indexOf));
        }
        Map<String, DelimitedFormat.TableFormat> byTable = Maps.toMap(
                settingsByTable.keySet(),
                target -> ownFormatOf(requireNonNull(tables.pinned().get(target))));
        return new CdcParser(
                new DelimitedFormat(syntax, usual, byTable, loneOldImagesAreBad),
                tables,
                truncates,
                tombstones,
                hooks,
                badLines,
                uid);
    }

    private DelimitedFormat.TableFormat ownFormatOf(TableSchema target) {
        TableSettings<?> own = copy();
        settingsByTable.get(target.table()).forEach(changes -> changes.accept(own));
        // A pattern for the whole feed may name a column that only other tables have.
        Sets.difference(own.values().patterns().keySet(), values().patterns().keySet())
                .forEach(target::indexOf);
        return formatOf(own);
    }

    private DelimitedFormat.TableFormat formatOf(TableSettings<?> settings) {
        checkArgument(
                skipColumns.isEmpty() || (header && settings.columns.isEmpty()),
                "Skipping columns by name needs a header that names them; among listed columns, write - for one to skip");
        return new DelimitedFormat.TableFormat(layoutFor(settings), settings.values());
    }

    LineLayout layoutFor(TableSettings<?> settings) {
        return new LineLayout(
                LineLayout.partsOf(fields, skipFields, skipTrailingFields),
                settings.columns,
                settings.optionalColumns,
                settings.acceptNewColumns,
                header,
                skipLines,
                skipColumns,
                LineLayout.kindsOf(codes));
    }
}
