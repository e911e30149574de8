package dev.sluice.core.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.gson.JsonObject;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.PackedRow;
import java.lang.reflect.Field;
import java.util.Base64;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.jspecify.annotations.Nullable;

/** Handles the failures of users' hooks and functions in the same way for every operator. */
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

    /** Returns what a dead letter keeps of any input: bytes as they are, a POJO or record as JSON, and anything else as it prints. */
    public static byte[] describe(@Nullable Object input) {
        if (input instanceof byte[] bytes) {
            return bytes;
        }
        if (input instanceof Message message) {
            return requireNonNullElse(message.value(), new byte[0]);
        }
        return (input == null || printsItself(input.getClass()) ? String.valueOf(input) : fieldsOf(input))
                .getBytes(UTF_8);
    }

    /** A user's own class may print only its address, or an array's. */
    private static boolean printsItself(Class<?> type) {
        return type.isEnum()
                || type.isArray()
                || type == Change.class
                || type == PackedRow.class
                || Stream.of("java.", "org.apache.flink.").anyMatch(type.getName()::startsWith);
    }

    private static String fieldsOf(Object bean) {
        JsonObject json = new JsonObject();
        for (Field field : Beans.fields(bean.getClass())) {
            try {
                json.addProperty(field.getName(), textOf(field.get(bean)));
            } catch (IllegalAccessException e) {
                throw new LinkageError("A field that was made accessible is not", e);
            }
        }
        return json.toString();
    }

    /** Returns a field's value for a dead letter's JSON, with bytes as base64. */
    public static @Nullable String textOf(@Nullable Object value) {
        return value instanceof byte[] bytes
                ? Base64.getEncoder().encodeToString(bytes)
                : Objects.toString(value, null);
    }
}
