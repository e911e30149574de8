package dev.sluice.examples.settings;

/** The command was called wrongly: a setting is unknown, absent or unreadable. */
public final class WrongSetting extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public WrongSetting(String message) {
        super(message);
    }

    public WrongSetting(String message, Throwable cause) {
        super(message, cause);
    }
}
