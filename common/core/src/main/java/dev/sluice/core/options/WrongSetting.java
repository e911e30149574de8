package dev.sluice.core.options;

import org.apache.flink.annotation.PublicEvolving;

/** A setting is unknown, absent or unusable. The message names it as the user has to type it. */
@PublicEvolving
public final class WrongSetting extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public WrongSetting(String message) {
        super(message);
    }

    public WrongSetting(String message, Throwable cause) {
        super(message, cause);
    }
}
