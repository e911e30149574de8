package dev.sluice.examples.settings;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a job.
 *
 * @param key its name; one that ends in {@code .*} stands for all names with that start
 * @param fallback its default, or null if it has none
 * @param parser reads a value, and throws an {@link IllegalArgumentException} that says what is wrong with it
 * @param alias the name that it has in the properties files of other tools, if any
 */
public record Setting<T>(
        String key,
        @Nullable String fallback,
        String description,
        Function<String, T> parser,
        @Nullable String alias) {
    public static Setting<String> of(String key, String description) {
        return new Setting<>(key, null, description, text -> text, null);
    }

    public static Setting<String> of(String key, String fallback, String description) {
        return new Setting<>(key, fallback, description, text -> text, null);
    }

    public <U> Setting<U> as(Function<String, U> typed) {
        return new Setting<>(key, fallback, description, typed, alias);
    }

    public Setting<T> alsoCalled(String name) {
        return new Setting<>(key, fallback, description, parser, name);
    }

    @SafeVarargs
    public static List<Setting<?>> concat(List<? extends Setting<?>>... groups) {
        return ImmutableList.copyOf(Iterables.concat(groups));
    }

    boolean isFamily() {
        return key.endsWith(".*");
    }

    String prefix() {
        return key.substring(0, key.length() - 1);
    }

    boolean covers(String name) {
        return isFamily() ? name.startsWith(prefix()) : name.equals(key);
    }

    /** Returns the environment variable for a name: {@code SLUICE_KUDU_MASTERS} for {@code kudu.masters}. */
    static String variableFor(String name) {
        return "SLUICE_" + name.toUpperCase(Locale.ROOT).replace('.', '_').replace('-', '_');
    }
}
