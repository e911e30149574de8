package dev.sluice.cdc.internal.values;

/** Says what is wrong with a value, to the caller who knows its column. */
public final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** {@code problem} continues a sentence that names the value. */
    Unreadable(String problem) {
        super(problem, null, false, false);
    }

    String problem() {
        return String.valueOf(getMessage());
    }
}
