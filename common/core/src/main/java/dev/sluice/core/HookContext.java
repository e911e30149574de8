package dev.sluice.core;

import java.util.Optional;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.jspecify.annotations.Nullable;

/**
 * Tells a hook where it runs. A hook is your subclass of {@code ChangeHooks}, {@code ChangeMapper},
 * {@code KuduWriter}, {@code DimensionJoin} or {@code TopicRouter}. All of them keep the same contract:
 *
 * <ul>
 *   <li>Each subtask has its own copy, and calls it from one thread at a time.
 *   <li>{@code onOpen(HookContext)} runs before the first input. {@code onClose()} runs at the end, however the task
 *       ended.
 *   <li>A {@link BadInputException} marks the input at hand as bad, so that it becomes a dead letter or fails the job.
 *       Any other exception, checked or not, fails the job.
 *   <li>After a failure, the hook sees the inputs since the last checkpoint again.
 * </ul>
 */
@PublicEvolving
public final class HookContext {
    private final MetricGroup metrics;
    private final @Nullable RuntimeContext runtime;

    private HookContext(MetricGroup metrics, @Nullable RuntimeContext runtime) {
        this.metrics = metrics;
        this.runtime = runtime;
    }

    public static HookContext of(RuntimeContext runtime) {
        return new HookContext(runtime.getMetricGroup(), runtime);
    }

    public static HookContext of(MetricGroup metrics) {
        return new HookContext(metrics, null);
    }

    /** Returns the context of a hook that runs without Flink, as in a unit test. Its metrics are reported nowhere. */
    public static HookContext withoutFlink() {
        return of(new UnregisteredMetricsGroup());
    }

    /** Returns the group for the hook's own metrics. */
    public MetricGroup metrics() {
        return metrics;
    }

    /** Returns the number of this subtask, from 0. */
    public int subtask() {
        return Integer.parseInt(metrics.getAllVariables().getOrDefault(ScopeFormat.SCOPE_TASK_SUBTASK_INDEX, "0"));
    }

    /** Returns Flink's own context, which it gives to operators but not to sources and sinks. */
    public Optional<RuntimeContext> runtime() {
        return Optional.ofNullable(runtime);
    }
}
