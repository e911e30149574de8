package dev.sluice.examples;

import dev.sluice.cdc.CdcOption;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.Dialect;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.util.List;
import java.util.stream.Stream;

/** The parser's settings, which the job and {@code sluice parse} share. Each one that is given changes the dialect's. */
public final class CdcSettings {
    private static final Setting DIALECT =
            Setting.of("cdc.dialect", "plain", "The settings to start from: plain, ticdc or aws-dms.");

    public static final List<Setting> SETTINGS = Stream.concat(
                    Stream.of(DIALECT), CdcOption.ALL.stream().map(option -> settingFor(option, option.name())))
            .toList();

    private CdcSettings() {}

    public static CdcParserBuilder parser(Settings settings) {
        CdcParserBuilder parser = CdcParser.dialect(settings.get(DIALECT, Parsers.oneOf(Dialect.class)));
        for (String name : settings.family(Setting.of("cdc.*", "")).keySet()) {
            CdcOption.ALL.forEach(option -> option.memberOf(name)
                    .ifPresent(member -> settings.ifGiven(
                            settingFor(option, name), text -> option.action().apply(parser, member, text))));
        }
        return parser;
    }

    private static Setting settingFor(CdcOption option, String name) {
        return Setting.of("cdc." + name, option.description());
    }
}
