package dev.sluice.core.internal;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.apache.flink.util.UserCodeClassLoader;
import org.slf4j.LoggerFactory;

/** Closes what serializers and deserializers hold, since Flink never closes those. Thread-safe. */
public final class AttemptResources {
    private record Held(String attempt, AutoCloseable resource) {}

    private static final ListMultimap<String, Held> BY_SUBTASK = ArrayListMultimap.create();

    private AttemptResources() {}

    /** Closes the resource when a later attempt of its subtask starts in this TaskManager, or else when the job leaves it. */
    public static void closeLater(AutoCloseable resource, MetricGroup subtask, UserCodeClassLoader job) {
        // The metrics' variables are all that such code is told of where it runs.
        Map<String, String> place = subtask.getAllVariables();
        String key = "sluice %s %s %s"
                .formatted(
                        place.get(ScopeFormat.SCOPE_JOB_ID),
                        place.get(ScopeFormat.SCOPE_TASK_VERTEX_ID),
                        place.get(ScopeFormat.SCOPE_TASK_SUBTASK_INDEX));
        String attempt = String.valueOf(place.get(ScopeFormat.SCOPE_TASK_ATTEMPT_ID));
        close(key, held -> !held.attempt().equals(attempt));
        synchronized (BY_SUBTASK) {
            BY_SUBTASK.put(key, new Held(attempt, resource));
        }
        job.registerReleaseHookIfAbsent(key, () -> close(key, held -> true));
    }

    private static void close(String key, Predicate<Held> hasEnded) {
        List<Held> ended;
        synchronized (BY_SUBTASK) {
            ended = BY_SUBTASK.get(key).stream().filter(hasEnded).toList();
            BY_SUBTASK.get(key).removeIf(hasEnded);
        }
        for (Held held : ended) {
            try {
                held.resource().close();
            } catch (Exception e) {
                LoggerFactory.getLogger(AttemptResources.class).warn("A hook could not be closed", e);
            }
        }
    }
}
