package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Lists;
import dev.sluice.core.internal.Parsers;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.RenamedOptions;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/** Applies the {@link CdcOptions} to a builder. */
final class ParserConfiguration {
    private static final String PREFIX = "cdc.";
    private static final List<String> TABLE_SETTINGS =
            Lists.transform(CdcOptions.FOR_ONE_TABLE, option -> option.key().substring(PREFIX.length()));

    /**
     * Splits a key into table and setting. A table's name may hold dots, so the split is at a known setting's name.
     * Only {@code pattern} is followed by a column.
     */
    private static final Pattern TABLE_AND_SETTING = Pattern.compile(
            "(.+?)\\.(%s)".formatted(String.join("|", TABLE_SETTINGS).replace("pattern", "pattern\\..+")));

    private ParserConfiguration() {}

    static void apply(ReadableConfig config, CdcParserBuilder parser) {
        Options.apply(config, CdcOptions.DIALECT, dialect -> dialect.configure(parser));
        Options.apply(config, CdcOptions.DELIMITER, text -> parser.delimiter(Parsers.typed(text)));
        Options.apply(config, CdcOptions.QUOTE, text -> setQuote(text, parser));
        Options.apply(config, CdcOptions.ESCAPES, parser::backslashEscapes);
        Options.apply(config, CdcOptions.NULL, parser::nullMarker);
        Options.apply(config, CdcOptions.MISSING, parser::missingMarker);
        Options.apply(config, CdcOptions.CHARSET, name -> parser.charset(Charset.forName(name.strip())));
        Options.apply(config, CdcOptions.MAX_LINE_BYTES, size -> parser.maxLineBytes(Math.toIntExact(size.getBytes())));
        Options.apply(config, CdcOptions.FIELDS, parser::fields);
        Options.apply(config, CdcOptions.SKIP_FIELDS, parser::skipFields);
        Options.apply(config, CdcOptions.SKIP_TRAILING_FIELDS, parser::skipTrailingFields);
        Options.apply(config, CdcOptions.HEADER, parser::header);
        Options.apply(config, CdcOptions.SKIP_LINES, parser::skipLines);
        Options.applyList(config, CdcOptions.SKIP_COLUMNS, parser::skipColumns);
        Options.applyEach(
                config,
                CdcOptions.CODES,
                (kind, codes) -> parser.codes(Parsers.oneOf(LineKind.class).apply(kind), Parsers.array(codes)));
        Options.apply(config, CdcOptions.TRUNCATES, parser::truncates);
        Options.apply(config, CdcOptions.TOMBSTONES, parser::tombstones);
        Options.applyEach(config, CdcOptions.TABLE_NAMES, parser::mapTable);
        Options.apply(config, CdcOptions.INCLUDE_TABLES, parser::includeTables);
        parser.configureTable(config);
        Options.applyEach(config, CdcOptions.FOR_TABLE, (name, value) -> setForOneTable(name, value, parser));
        DeadLetterOptions.apply(config, parser::deadLetters);
    }

    private static void setQuote(String text, CdcParserBuilder parser) {
        checkArgument(text.length() <= 1, "give one character");
        if (text.isEmpty()) {
            parser.noQuote();
        } else {
            parser.quote(text.charAt(0));
        }
    }

    private static void setForOneTable(String name, String value, CdcParserBuilder parser) {
        Matcher parts = TABLE_AND_SETTING.matcher(name);
        checkArgument(
                parts.matches(),
                "after the table's name comes one of %s; the other settings apply to the whole feed",
                TABLE_SETTINGS);
        String prefix = CdcOptions.FOR_TABLE.key() + "." + parts.group(1) + ".";
        ReadableConfig setting = RenamedOptions.of(CdcOptions.FOR_ONE_TABLE, PREFIX, prefix)
                .forBuilder(Configuration.fromMap(Map.of(prefix + parts.group(2), value)));
        parser.forTable(parts.group(1), table -> table.configureTable(setting));
    }
}
