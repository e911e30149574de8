package dev.sluice.core.internal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.versions.VersionCheck;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.util.InstantiationUtil;

/** Argument checks that builders share, so that their messages read alike. */
public final class Checks {
    static {
        // This covers the modules that do not run the version check themselves, since they call this class first.
        VersionCheck.run();
    }

    private Checks() {}

    public static Duration positive(String setting, Duration value) {
        checkArgument(value.compareTo(Duration.ofMillis(1)) >= 0, "%s is %s; give at least 1 ms", setting, value);
        return value;
    }

    public static long positive(String setting, long value) {
        checkArgument(value > 0, "%s is %s; give at least 1", setting, value);
        return value;
    }

    /** Refuses a callback that Flink could not ship, while the stack still shows who gave it. */
    public static <T extends Serializable> T serializable(String what, T callback) {
        try {
            InstantiationUtil.serializeObject(callback);
            return callback;
        } catch (IOException e) {
            throw new IllegalArgumentException(
                    "%s cannot be serialized (%s); make it a static class, or a lambda that captures only serializable values"
                            .formatted(what, e),
                    e);
        }
    }
}
