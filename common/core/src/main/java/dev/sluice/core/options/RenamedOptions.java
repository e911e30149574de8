package dev.sluice.core.options;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.internal.OptionTexts;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/** A builder's options under other names, for a job that has two such builders or names of its own. Immutable. */
@PublicEvolving
public final class RenamedOptions {
    /** Each of the builder's options, and the one that users set in its place. */
    private final Map<ConfigOption<?>, ConfigOption<?>> renamed = new LinkedHashMap<>();

    private RenamedOptions(Collection<ConfigOption<?>> options, Function<String, List<String>> names) {
        options.forEach(option -> renamed.put(option, named(option, names.apply(option.key()))));
    }

    /** Replaces the prefix of the options' keys, as in {@code of(options, "dimension.", "users.")}. */
    public static RenamedOptions of(Collection<ConfigOption<?>> options, String oldPrefix, String newPrefix) {
        return of(
                options,
                key -> List.of(key.startsWith(oldPrefix) ? newPrefix + key.substring(oldPrefix.length()) : key));
    }

    /** Gives each option the names that a function returns for its key. The first is the one that messages use. */
    public static RenamedOptions of(Collection<ConfigOption<?>> options, Function<String, List<String>> names) {
        return new RenamedOptions(options, names);
    }

    private static ConfigOption<?> named(ConfigOption<?> option, List<String> names) {
        ConfigOptions.OptionBuilder key = ConfigOptions.key(names.get(0));
        ConfigOption<?> asText = OptionTexts.isFamily(option)
                ? key.mapType().noDefaultValue()
                : OptionTexts.defaultOf(option)
                        .map(text -> key.stringType().defaultValue(text))
                        .orElseGet(() -> key.stringType().noDefaultValue());
        return asText.withFallbackKeys(names.stream().skip(1).toArray(String[]::new))
                .withDescription(OptionTexts.description(option));
    }

    /** Returns the options that users set. They hold text, which {@link #forBuilder} passes on. */
    public List<ConfigOption<?>> options() {
        return List.copyOf(renamed.values());
    }

    /** Returns the option that users set in place of one of the builder's. */
    public ConfigOption<?> inPlaceOf(ConfigOption<?> own) {
        return requireNonNull(renamed.get(own), own.key());
    }

    /**
     * Returns the configuration to pass to the builder's {@code configure}: only these options, under the builder's own
     * keys. Error messages still use the keys that users set.
     */
    public Configuration forBuilder(ReadableConfig config) {
        View view = new View();
        renamed.forEach((own, outer) -> {
            view.outerNames.put(own.key(), outer.key());
            config.getOptional(outer).ifPresent(value -> {
                if (value instanceof Map<?, ?> members) {
                    members.forEach((member, text) -> view.setString(own.key() + "." + member, text.toString()));
                } else {
                    view.setString(own.key(), value.toString());
                }
            });
        });
        return view;
    }

    /** Like {@link #forBuilder}, but a duration without a unit is in milliseconds, as it is everywhere in Flink SQL. */
    public Configuration forBuilderFromSql(ReadableConfig config) {
        Configuration view = forBuilder(config);
        for (ConfigOption<?> option : renamed.keySet()) {
            String text = view.getString(option.key(), "").strip();
            if (text.matches("\\d{1,9}") && isDuration(option)) {
                view.setString(option.key(), text + " ms");
            }
        }
        return view;
    }

    private static boolean isDuration(ConfigOption<?> option) {
        try {
            return Configuration.fromMap(Map.of(option.key(), "1 ms")).get(option) instanceof Duration;
        } catch (IllegalArgumentException otherType) {
            return false;
        }
    }

    /** Returns the name under which the user gives an option. */
    static String nameIn(ReadableConfig config, ConfigOption<?> option) {
        return config instanceof View view ? view.outerNames.getOrDefault(option.key(), option.key()) : option.key();
    }

    private static final class View extends Configuration {
        private static final long serialVersionUID = 1L;

        private final HashMap<String, String> outerNames = new HashMap<>();
    }
}
