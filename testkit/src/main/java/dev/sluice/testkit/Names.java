package dev.sluice.testkit;

import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.annotation.PublicEvolving;

/** Names for tables and topics on shared servers, and of servers that the user chose. */
@PublicEvolving
public final class Names {
    private Names() {}

    /** Returns a name that no other test or run uses. */
    public static String unique(String prefix) {
        return prefix + "_" + Long.toString(ThreadLocalRandom.current().nextLong() >>> 24, 36);
    }

    /** Returns a system property, or else the environment variable of the same name in capitals. */
    static Optional<String> fromSetting(String setting) {
        String variable = System.getenv(setting.replace('.', '_').toUpperCase(Locale.ROOT));
        return Optional.ofNullable(System.getProperty(setting, variable)).filter(value -> !value.isBlank());
    }
}
