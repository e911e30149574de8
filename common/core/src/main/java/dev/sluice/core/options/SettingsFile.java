package dev.sluice.core.options;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Maps;
import dev.sluice.core.internal.TextFiles;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.Configuration;

/** Reads a job's properties file. */
@PublicEvolving
public final class SettingsFile {
    /**
     * A backslash that starts no escape would be dropped, turning {@code \N} into {@code N} and breaking regular
     * expressions.
     */
    private static final Pattern LITERAL_BACKSLASH = Pattern.compile("\\\\(?:([\\\\tnrfu :=#!\\r\\n])|(?=.))");

    private SettingsFile() {}

    /**
     * Returns the settings in a UTF-8 file. A backslash that starts no escape is kept, and trailing spaces are removed
     * from values.
     */
    public static Configuration read(Path file) {
        Properties properties = new Properties();
        String text = TextFiles.read(file, "a properties file");
        try {
            properties.load(new StringReader(
                    LITERAL_BACKSLASH.matcher(text).replaceAll(match -> match.group(1) == null ? "$0$0" : "$0")));
        } catch (IOException | IllegalArgumentException e) {
            throw new WrongSetting("Cannot read the settings in %s (%s); correct the escape".formatted(file, e), e);
        }
        // Spaces at the end of a line are invisible, and are never meant unless they are the whole value.
        return Configuration.fromMap(Maps.transformValues(
                Maps.fromProperties(properties),
                value -> value.isBlank() ? value : CharMatcher.is(' ').trimTrailingFrom(value)));
    }
}
