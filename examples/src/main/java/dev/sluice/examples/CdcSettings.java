package dev.sluice.examples;

import dev.sluice.cdc.CdcOption;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.Dialect;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.util.List;

/** The parser's settings, which the job and {@code sluice parse} share. Each one that is given changes the dialect's. */
public final class CdcSettings {
    private static final Setting<Dialect> DIALECT = Setting.of(
                    "cdc.dialect", "plain", "The settings to start from: plain, ticdc or aws-dms.")
            .as(Parsers.oneOf(Dialect.class));

    public static final List<Setting<?>> SETTINGS = Setting.concat(
            List.of(DIALECT),
            CdcOption.ALL.stream()
                    .map(option -> settingFor(option, option.name(), CdcParser.dialect(Dialect.PLAIN)))
                    .toList());

    private static final Setting<String> COLUMNS = Setting.of("cdc.columns", "");
    private static final Setting<Boolean> HEADER =
            Setting.of("cdc.header", "false", "").as(Parsers::flag);
    private static final Setting<Boolean> ACCEPT_NEW_COLUMNS =
            Setting.of("cdc.accept-new-columns", "false", "").as(Parsers::flag);

    private CdcSettings() {}

    public static CdcParserBuilder parser(Settings settings) {
        CdcParserBuilder parser = CdcParser.dialect(settings.get(DIALECT));
        for (String name : settings.family(Setting.of("cdc.*", "")).keySet()) {
            CdcOption.ALL.stream()
                    .filter(option -> option.memberOf(name).isPresent())
                    .forEach(option -> settings.get(settingFor(option, name, parser)));
        }
        return parser;
    }

    static boolean headerNamesTheColumns(Settings settings) {
        return settings.get(HEADER) && !settings.isGiven(COLUMNS);
    }

    /** Returns whether nothing but the table's own order says which field is which column. */
    static boolean followsTheTable(Settings settings) {
        return !settings.get(HEADER) && !settings.isGiven(COLUMNS);
    }

    static boolean acceptsNewColumns(Settings settings) {
        return settings.get(ACCEPT_NEW_COLUMNS);
    }

    /** Returns a setting that is read by applying it to the parser. */
    private static Setting<?> settingFor(CdcOption option, String name, CdcParserBuilder parser) {
        return Setting.of("cdc." + name, option.description())
                .as(text -> option.action().apply(parser, option.memberOf(name).orElseThrow(), text));
    }
}
