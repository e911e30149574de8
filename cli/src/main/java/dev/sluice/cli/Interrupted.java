package dev.sluice.cli;

/** Signals that Ctrl-C ended work that keeps no state. */
final class Interrupted extends RuntimeException {
    /** What a shell reports for a command that SIGINT ended. */
    static final int EXIT_STATUS = 130;

    private static final long serialVersionUID = 1L;

    Interrupted() {
        super("Stopped before the end");
    }
}
