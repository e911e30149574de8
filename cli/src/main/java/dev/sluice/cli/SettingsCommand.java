package dev.sluice.cli;

import static java.util.stream.Collectors.joining;

import dev.sluice.cli.job.Settings;
import dev.sluice.core.internal.OptionTexts;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Unmatched;

/** A command that takes settings as {@code --key=value}. */
abstract class SettingsCommand implements Callable<Integer> {
    @Unmatched
    List<String> flags = new ArrayList<>();

    Settings load(List<ConfigOption<?>> known, @Nullable Path file) {
        return Settings.load(known, file, System.getProperties(), System.getenv(), flags);
    }

    /** Lists the settings at the end of the command's help. */
    static CommandLine describe(CommandLine command, List<ConfigOption<?>> settings) {
        String lines = settings.stream()
                .map(setting -> "  --" + Settings.nameOf(setting)
                        + OptionTexts.defaultOf(setting)
                                .filter(text -> !OptionTexts.isFamily(setting))
                                .map("="::concat)
                                .orElse("")
                        + "\n      " + OptionTexts.description(setting)
                        + OptionTexts.aliases(setting).stream()
                                .map(" Also %s."::formatted)
                                .collect(joining()))
                .collect(joining("\n"));
        command.getCommandSpec()
                .usageMessage()
                .width(120)
                .footerHeading("%nSettings, with their defaults:%n")
                .footer(lines.replace("%", "%%"));
        return command;
    }
}
