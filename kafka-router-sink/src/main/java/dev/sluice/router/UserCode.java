package dev.sluice.router;

import dev.sluice.core.BadInputException;

/** Tells a record's own fault from any other failure of a user's function, such as an outage, which a restart may get past. */
final class UserCode {
    private UserCode() {}

    /** Returns a {@link BadInputException} as it is, and for anything else an exception that fails the job. */
    static RuntimeException failure(String activity, Object record, RuntimeException thrown) {
        return thrown instanceof BadInputException
                ? thrown
                : new IllegalStateException(
                        "%s the record %s threw %s. If the record itself is at fault, throw a BadInputException, which can make it a dead letter"
                                .formatted(activity, BadInputException.quote(record), thrown),
                        thrown);
    }
}
