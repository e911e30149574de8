package dev.sluice.core.internal;

import dev.sluice.core.BadInputException;
import java.util.UUID;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.UserCodeClassLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Treats the hooks and functions that users give to any operator alike. */
public final class UserCode {
    private UserCode() {}

    /**
     * Returns the exception to throw for one from a user's code. Only a {@link BadInputException} is the input's own fault. Any
     * other may be an outage, which a restart can get past, so it fails the job.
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

    /** Closes something inside a serializer or deserializer, which Flink never closes, when the job leaves this TaskManager. */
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
