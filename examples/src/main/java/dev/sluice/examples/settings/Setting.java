package dev.sluice.examples.settings;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One setting of a job.
 *
 * @param key its name; one that ends in {@code .*} stands for all names with that start
 * @param fallback its default, or null if it has none
 */
public record Setting(String key, @Nullable String fallback, String description) {
    public static Setting of(String key, String description) {
        return new Setting(key, null, description);
    }

    public static Setting of(String key, String fallback, String description) {
        return new Setting(key, fallback, description);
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
