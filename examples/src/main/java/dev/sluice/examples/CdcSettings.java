package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.Dialect;
import dev.sluice.cdc.LineKind;
import dev.sluice.cdc.TruncatePolicy;
import dev.sluice.examples.settings.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** The parser's settings, which the job and {@code sluice parse} share. Each one that is given changes the dialect's. */
public final class CdcSettings {
    private record Option(Setting setting, BiFunction<CdcParserBuilder, String, CdcParserBuilder> apply) {}

    private static final Setting DIALECT =
            Setting.of("cdc.dialect", "plain", "The settings to start from: plain, ticdc or aws-dms.");
    private static final Setting PATTERNS =
            Setting.of("cdc.pattern.*", "A column's pattern, as in cdc.pattern.day=dd/MM/yyyy.");
    private static final Setting TABLES =
            Setting.of("cdc.table.*", "A source table's target, as in cdc.table.shop.item=items.");
    private static final Setting CODES = Setting.of(
            "cdc.codes.*",
            "The codes of insert, update, delete, before, truncate or skip, as in cdc.codes.update=U,A.");
    private static final List<Option> OPTIONS = List.of(
            option(
                    "delimiter",
                    "The literal text between fields; \\t and \\x01 may be typed so.",
                    (parser, text) -> parser.delimiter(Parsers.typed(text))),
            option("quote", "The character that encloses a field; empty for none.", CdcSettings::quote),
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
                    "max-line-bytes",
                    "The longest line; by default 32 MiB.",
                    (parser, text) -> parser.maxLineBytes(Parsers.count(text))));

    public static final List<Setting> SETTINGS = Stream.of(
                    List.of(DIALECT), OPTIONS.stream().map(Option::setting).toList(), List.of(CODES, PATTERNS, TABLES))
            .flatMap(List::stream)
            .toList();

    private CdcSettings() {}

    public static CdcParserBuilder parser(Settings settings) {
        CdcParserBuilder parser = CdcParser.dialect(settings.get(DIALECT, Parsers.oneOf(Dialect.class)));
        OPTIONS.forEach(option ->
                settings.ifGiven(option.setting(), text -> option.apply().apply(parser, text)));
        settings.family(PATTERNS).forEach(parser::pattern);
        settings.family(TABLES).forEach(parser::mapTable);
        settings.family(CODES)
                .keySet()
                .forEach(kind -> settings.ifGiven(
                        Setting.of("cdc.codes." + kind, CODES.description()),
                        codes -> parser.codes(Parsers.oneOf(LineKind.class).apply(kind), Parsers.array(codes))));
        return parser;
    }

    private static Option option(
            String name, String description, BiFunction<CdcParserBuilder, String, CdcParserBuilder> apply) {
        return new Option(Setting.of("cdc." + name, description), apply);
    }

    private static CdcParserBuilder quote(CdcParserBuilder parser, String text) {
        checkArgument(text.length() <= 1, "give one character");
        return text.isEmpty() ? parser.noQuote() : parser.quote(text.charAt(0));
    }
}
