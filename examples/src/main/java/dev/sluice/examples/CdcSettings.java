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

    static boolean hasHeader(Settings settings) {
        return settings.get(Setting.of("cdc.header", "false", "").as(Parsers::flag));
    }

    /** Returns a setting that is read by applying it to the parser. */
    private static Setting<?> settingFor(CdcOption option, String name, CdcParserBuilder parser) {
        return Setting.of("cdc." + name, option.description())
                .as(text -> option.action().apply(parser, option.memberOf(name).orElseThrow(), text));
    }
}
