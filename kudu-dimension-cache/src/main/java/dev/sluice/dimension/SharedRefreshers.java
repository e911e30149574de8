package dev.sluice.dimension;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;

/** Gives all subtasks of one job in this JVM the same copy of a dimension, for as long as any of them uses it. */
final class SharedRefreshers {
    /** One subtask's use of a refresher. */
    record Lease(Refresher refresher, Runnable release) {}

    private record Name(String job, UUID dimension) {}

    private static final class Shared {
        final Refresher refresher;
        int users;

        Shared(Definition definition) {
            refresher = new Refresher(definition, hash -> true, () -> {});
        }
    }

    private static final Map<Name, Shared> IN_USE = new HashMap<>();

    private SharedRefreshers() {}

    static synchronized Lease acquire(Definition definition, MetricGroup subtask) {
        Name name = new Name(subtask.getAllVariables().getOrDefault(ScopeFormat.SCOPE_JOB_ID, ""), definition.id());
        // A restarted subtask must not inherit a failure from other subtasks that are still closing.
        Shared shared = IN_USE.compute(
                name, (key, known) -> known == null || known.refresher.hasFailed() ? new Shared(definition) : known);
        shared.users++;
        return new Lease(shared.refresher, () -> {
            if (leave(name, shared)) {
                shared.refresher.close();
            }
        });
    }

    /** Returns whether the last user has left. */
    private static synchronized boolean leave(Name name, Shared shared) {
        if (--shared.users == 0) {
            IN_USE.remove(name, shared);
        }
        return shared.users == 0;
    }
}
