package dev.sluice.core.internal;

import dev.sluice.core.BadInputException;
import java.util.UUID;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Handles the failures and the closing of users' hooks and functions in the same way for every operator. */
public final class UserCode {
    private UserCode() {}

    /**
     * Returns the exception to throw when a user's code has thrown. Only a {@link BadInputException} is the input's own
     * fault. Any other may be an outage, which a restart can get past, so it fails the job.
     *
     * @param activity what was being done to the input, as in "Serializing"
     */
    public static RuntimeException failure(String activity, @Nullable Object input, Exception thrown) {
        // A later operator's failure passes through a hook that emits to it, and has its own message.
        if (thrown instanceof BadInputException || thrown instanceof ExceptionInChainedOperatorException) {
            return (RuntimeException) thrown;
        }
        if (thrown instanceof InterruptedException) {
            Thread.currentThread().interrupt();
        }
        return new IllegalStateException(
                "%s %s threw %s. If the input itself is at fault, throw a BadInputException, which can make it a dead letter"
                        .formatted(activity, BadInputException.quote(input), thrown),
                thrown);
    }

    /**
     * Closes a resource when the job leaves this TaskManager. It is meant for serializers and deserializers, which
     * Flink never closes.
     */
    public static void closeWithJob(UserCodeClassLoader job, AutoCloseable resource) {
        job.registerReleaseHookIfAbsent(UUID.randomUUID().toString(), () -> {
            try {
                resource.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(UserCode.class).warn("A hook could not be closed", e);
            }
        });
    }
}
