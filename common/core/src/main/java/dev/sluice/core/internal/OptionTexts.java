package dev.sluice.core.internal;

import com.google.common.collect.Streams;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.FallbackKey;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.description.TextElement;

/** The texts of a Flink option, for messages and help. */
public final class OptionTexts {
    private OptionTexts() {}

    public static String description(ConfigOption<?> option) {
        return option.description().getBlocks().stream()
                .map(block -> ((TextElement) block).getFormat())
                .collect(Collectors.joining(" "));
    }

    /** Returns the other names that the option answers to. */
    public static List<String> aliases(ConfigOption<?> option) {
        return Streams.stream(option.fallbackKeys()).map(FallbackKey::getKey).toList();
    }

    /** Returns the default as a user would type it. */
    public static <T> Optional<String> defaultOf(ConfigOption<T> option) {
        return Optional.ofNullable(option.defaultValue()).flatMap(value -> {
            if (value instanceof Enum<?> constant) {
                return Optional.of(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'));
            }
            return value instanceof MemorySize
                    ? Optional.of(value.toString())
                    : valueIn(new Configuration().set(option, value), option);
        });
    }

    /** Returns the text that is given for an option under any of its names. */
    public static Optional<String> valueIn(ReadableConfig config, ConfigOption<?> option) {
        return config.getOptional(ConfigOptions.key(option.key())
                .stringType()
                .noDefaultValue()
                .withFallbackKeys(aliases(option).toArray(String[]::new)));
    }

    /**
     * Returns whether the option is a map, which covers every key under its prefix. Flink hides an option's type, so
     * this probes it with such a key.
     */
    public static boolean isFamily(ConfigOption<?> option) {
        return Configuration.fromMap(Map.of(option.key() + ".member", "")).contains(option);
    }
}
