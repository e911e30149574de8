package dev.sluice.cdc;

/** Says what is wrong with a value, to the caller who knows its column. */
final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** {@code problem} continues a sentence that names the value. */
    Unreadable(String problem) {
        super(problem, null, false, false);
    }

    String problem() {
        return String.valueOf(getMessage());
    }
}
