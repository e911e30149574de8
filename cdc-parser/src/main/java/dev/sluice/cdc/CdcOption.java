package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.internal.Parsers;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.flink.annotation.Internal;

/**
 * A setting of the parser as text, the way a properties file or SQL gives it.
 *
 * @param name one that ends in {@code .*} stands for all names with that start
 */
@Internal
public record CdcOption(String name, String description, Action action) {
    /** Applies a value. {@code member} is what stands for the star in a name, and otherwise empty. */
    public interface Action {
        CdcParserBuilder apply(CdcParserBuilder parser, String member, String value);
    }

    private enum ZeroDates {
        REFUSE,
        NULL
    }

    /** Every setting but the dialect, which the others change. */
    public static final List<CdcOption> ALL = List.of(
            option(
                    "delimiter",
                    "The literal text between fields; \\t and \\x01 may be typed so.",
                    (parser, text) -> parser.delimiter(Parsers.typed(text))),
            option("quote", "The character that encloses a field; empty for none.", CdcOption::quote),
            option(
                    "escapes",
                    "Whether a backslash escapes, when there is no quote.",
                    (parser, text) -> parser.backslashEscapes(Parsers.flag(text))),
            option("null", "The text that means null, which may be empty.", CdcParserBuilder::nullMarker),
            option(
                    "missing",
                    "The text that leaves a cell as it is, which may be empty.",
                    CdcParserBuilder::missingMarker),
            option(
                    "charset",
                    "The feed's charset; by default UTF-8.",
                    (parser, text) -> parser.charset(Charset.forName(text.strip()))),
            option(
                    "time-zone",
                    "The zone of times without an offset; by default UTC.",
                    (parser, text) -> parser.timeZone(ZoneId.of(text.strip()))),
            option(
                    "hex-binary",
                    "Whether binary cells are hexadecimal instead of base64.",
                    (parser, text) -> parser.hexBinary(Parsers.flag(text))),
            option(
                    "zero-dates",
                    "What becomes of 0000-00-00: refuse, which is the default, or null.",
                    (parser, text) -> parser.zeroDatesAreNull(
                            Parsers.oneOf(ZeroDates.class).apply(text) == ZeroDates.NULL)),
            option(
                    "cut-fractions",
                    "Whether a time finer than a microsecond is cut instead of refused.",
                    (parser, text) -> parser.cutFractions(Parsers.flag(text))),
            option("fields", "What a line holds, as in op,table,schema,@commit_ts,columns.", CdcParserBuilder::fields),
            option(
                    "skip-fields",
                    "How many fields to skip just before the columns.",
                    (parser, text) -> parser.skipFields(Parsers.count(text))),
            option(
                    "skip-trailing-fields",
                    "How many fields to skip at the end.",
                    (parser, text) -> parser.skipTrailingFields(Parsers.count(text))),
            option(
                    "columns",
                    "The feed's columns, if not the table's in its order; - skips one.",
                    (parser, text) -> parser.columns(Parsers.array(text))),
            option(
                    "optional-columns",
                    "How many of the last columns a line may lack.",
                    (parser, text) -> parser.optionalColumns(Parsers.count(text))),
            option(
                    "accept-new-columns",
                    "Whether a wider line ends in the columns that the table has gained.",
                    (parser, text) -> parser.acceptNewColumns(Parsers.flag(text))),
            option(
                    "skip-lines",
                    "How many lines, such as a title, to skip at the start of each message or file.",
                    (parser, text) -> parser.skipLines(Parsers.count(text))),
            option(
                    "skip-columns",
                    "The names in the header whose fields are skipped.",
                    (parser, text) -> parser.skipColumns(Parsers.array(text))),
            option(
                    "header",
                    "Whether each message or file starts with the fields' names.",
                    (parser, text) -> parser.header(Parsers.flag(text))),
            option(
                    "include-tables",
                    "A regular expression for the source tables to read.",
                    CdcParserBuilder::includeTables),
            option(
                    "truncates",
                    "What a truncate does: fail, dead-letter or skip.",
                    (parser, text) ->
                            parser.truncates(Parsers.oneOf(TruncatePolicy.class).apply(text))),
            option(
                    "tombstones",
                    "What a Kafka tombstone does: fail, skip, or delete the row that its key names.",
                    (parser, text) -> parser.tombstones(
                            Parsers.oneOf(TombstonePolicy.class).apply(text))),
            option(
                    "max-line-bytes",
                    "The longest line; by default 32 MiB.",
                    (parser, text) -> parser.maxLineBytes(Parsers.count(text))),
            new CdcOption(
                    "codes.*",
                    "The codes of insert, update, delete, before, truncate or skip, as in codes.update=U,A.",
                    (parser, kind, codes) ->
                            parser.codes(Parsers.oneOf(LineKind.class).apply(kind), Parsers.array(codes))),
            new CdcOption(
                    "pattern.*",
                    "A column's pattern, as in pattern.day=dd/MM/yyyy or pattern.at=epoch-millis.",
                    CdcParserBuilder::pattern),
            new CdcOption(
                    "table.*", "A source table's target, as in table.shop.item=items.", CdcParserBuilder::mapTable));

    /** Returns what stands for the star in this name, the empty text if it is this setting's own, or nothing if it is another's. */
    public Optional<String> memberOf(String given) {
        String start = name.replace("*", "");
        return (name.endsWith("*") ? given.startsWith(start) : given.equals(name))
                ? Optional.of(given.substring(start.length()))
                : Optional.empty();
    }

    private static CdcOption option(
            String name, String description, BiFunction<CdcParserBuilder, String, CdcParserBuilder> apply) {
        return new CdcOption(name, description, (parser, member, value) -> apply.apply(parser, value));
    }

    private static CdcParserBuilder quote(CdcParserBuilder parser, String text) {
        checkArgument(text.length() <= 1, "give one character");
        return text.isEmpty() ? parser.noQuote() : parser.quote(text.charAt(0));
    }
}
