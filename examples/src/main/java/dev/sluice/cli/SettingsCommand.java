package dev.sluice.cli;

import static java.util.stream.Collectors.joining;

import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Unmatched;

/** A command that takes settings as {@code --key=value}. */
abstract class SettingsCommand implements Callable<Integer> {
    @Unmatched
    List<String> flags = new ArrayList<>();

    Settings load(List<Setting<?>> known, @Nullable Path file) {
        return Settings.load(known, file, System.getProperties(), System.getenv(), flags);
    }

    /** Lists the settings at the end of the command's help. */
    static CommandLine describe(CommandLine command, List<Setting<?>> settings) {
        String lines = settings.stream()
                .map(setting -> "  --" + setting.key() + (setting.fallback() == null ? "" : "=" + setting.fallback())
                        + "\n      " + setting.description()
                        + (setting.alias() == null ? "" : " Also " + setting.alias() + "."))
                .collect(joining("\n"));
        command.getCommandSpec()
                .usageMessage()
                .width(120)
                .footerHeading("%nSettings, with their defaults:%n")
                .footer(lines.replace("%", "%%"));
        return command;
    }
}
