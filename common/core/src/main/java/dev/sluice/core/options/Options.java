package dev.sluice.core.options;

import com.google.common.base.Throwables;
import dev.sluice.core.internal.OptionTexts;
import dev.sluice.core.internal.Parsers;
import java.time.DateTimeException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;

/**
 * Reads Flink options as Sluice's builders do. A value that cannot be used gives a {@link WrongSetting} with the
 * option's name, value and description. Beyond Flink's own rules, a constant may be typed as {@code exactly-once}, and
 * a duration needs its unit.
 */
@PublicEvolving
public final class Options {
    private Options() {}

    /** Returns the value or the default of an option that must have one. */
    public static <T> T get(ReadableConfig config, ConfigOption<T> option) {
        return find(config, option)
                .or(() -> Optional.ofNullable(option.defaultValue()))
                .orElseThrow(() -> new WrongSetting("Set %s: %s"
                        .formatted(RenamedOptions.nameIn(config, option), OptionTexts.description(option))));
    }

    /** Returns the value, if one is given. It is never the default. */
    public static <T> Optional<T> find(ReadableConfig config, ConfigOption<T> option) {
        return OptionTexts.valueIn(config, option)
                .map(text -> withOptionInErrors(config, option, text, unused -> read(config, option, text)))
                .or(() -> config.getOptional(option));
    }

    /**
     * Returns the items of an option whose text is a list with commas. It is empty if there is neither a value nor a
     * default.
     */
    public static List<String> list(ReadableConfig config, ConfigOption<String> option) {
        String text = config.get(option);
        return text == null ? List.of() : Parsers.list(text);
    }

    /** Returns what a function makes of the value or the default, and names the option if the function refuses it. */
    public static <T, R> R convert(ReadableConfig config, ConfigOption<T> option, Function<T, R> function) {
        T value = get(config, option);
        return withOptionInErrors(
                config, option, OptionTexts.valueIn(config, option).orElse(""), text -> function.apply(value));
    }

    /** Hands the value to a setter if one is given, and names the option if the setter refuses it. */
    public static <T> void apply(ReadableConfig config, ConfigOption<T> option, Consumer<T> setter) {
        if (find(config, option).isPresent()) {
            var unused = convert(config, option, value -> {
                setter.accept(value);
                return value;
            });
        }
    }

    /** Like {@link #apply}, for two options that must be given together. */
    public static <A, B> void applyBoth(
            ReadableConfig config, ConfigOption<A> first, ConfigOption<B> second, BiConsumer<A, B> setter) {
        if (find(config, first).isPresent() || find(config, second).isPresent()) {
            A one = get(config, first);
            B other = get(config, second);
            apply(config, first, unused -> setter.accept(one, other));
        }
    }

    /** Like {@link #apply}, for the items of a {@link #list}. */
    public static void applyList(ReadableConfig config, ConfigOption<String> option, Consumer<String[]> setter) {
        apply(config, option, text -> setter.accept(list(config, option).toArray(String[]::new)));
    }

    /** Like {@link #apply}, for a setter that can only turn something on. */
    public static void applyIfTrue(ReadableConfig config, ConfigOption<Boolean> option, Runnable setter) {
        apply(config, option, on -> {
            if (on) {
                setter.run();
            }
        });
    }

    /** Hands each member of a family to a setter: for {@code cdc.pattern.day=...}, the text {@code day} and its value. */
    public static void applyEach(
            ReadableConfig config, ConfigOption<Map<String, String>> family, BiConsumer<String, String> setter) {
        new TreeMap<>(config.getOptional(family).orElse(Map.of())).forEach((member, value) -> {
            try {
                setter.accept(member, value);
            } catch (WrongSetting e) {
                throw e;
            } catch (IllegalArgumentException | DateTimeException e) {
                throw refusal(RenamedOptions.nameIn(config, family) + "." + member, value, family, e);
            }
        });
    }

    private static <R> R withOptionInErrors(
            ReadableConfig config, ConfigOption<?> option, String text, Function<String, R> use) {
        try {
            return use.apply(text);
        } catch (WrongSetting e) {
            throw e;
        } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
            throw refusal(RenamedOptions.nameIn(config, option), text, option, e);
        }
    }

    private static WrongSetting refusal(String name, String text, ConfigOption<?> option, Exception cause) {
        return new WrongSetting(
                "Cannot use %s=%s (%s). %s".formatted(name, text, cause.getMessage(), OptionTexts.description(option)),
                cause);
    }

    private static <T> T read(ReadableConfig config, ConfigOption<T> option, String text) {
        T value;
        try {
            value = config.get(option);
        } catch (IllegalArgumentException e) {
            value = readLoosely(option, text.strip(), e);
        }
        if (value instanceof Duration && text.strip().matches("\\d+")) {
            // Flink would read a bare number as milliseconds, but users often mean another unit.
            throw new IllegalArgumentException("add a unit, as in 500 ms, 30 s or 10 min");
        }
        return value;
    }

    private static <T> T readLoosely(ConfigOption<T> option, String text, IllegalArgumentException strictFailure) {
        for (String spelling : List.of(text, text.replace('-', '_'), text.replace('_', '-'))) {
            try {
                return Configuration.fromMap(Map.of(option.key(), spelling)).get(option);
            } catch (IllegalArgumentException e) {
                strictFailure.addSuppressed(e);
            }
        }
        String reason = String.valueOf(Throwables.getRootCause(strictFailure).getMessage());
        // Flink lists an enum's constants after the name of its class, which means nothing to a user.
        String constants = reason.replaceFirst("(?s).*Expected one of: \\[?(\\[.*?]).*", "$1");
        throw new IllegalArgumentException(
                constants.equals(reason)
                        ? reason
                        : "use one of " + constants.toLowerCase(Locale.ROOT).replace('_', '-'),
                strictFailure);
    }
}
