package dev.sluice.sink;

import dev.sluice.core.Change;
import dev.sluice.core.RowBytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One key's changes, which travel together in one request and so keep their order, and how their last attempt ended. */
final class KeyWrite {
    record Refusal(Change change, String reason) {}

    private final List<Change> changes;
    private List<Refusal> refusals = List.of();
    private @Nullable String failure;

    KeyWrite(List<Change> changes) {
        this.changes = changes;
    }

    /** Forgets the last attempt, and returns the changes for the next. */
    List<Change> begin() {
        refusals = List.of();
        failure = null;
        return changes;
    }

    void refuse(Change change, String reason) {
        if (refusals.isEmpty()) {
            refusals = new ArrayList<>();
        }
        refusals.add(new Refusal(change, reason));
    }

    /** Records that the outcome is unknown or not the row's fault, so that the write is repeated. */
    void fail(String reason) {
        failure = reason;
    }

    List<Refusal> refusals() {
        return refusals;
    }

    @Nullable
    String failure() {
        return failure;
    }

    /** Returns an upper bound on the changes' size in a request, where a cell's slot is at most 16 bytes. */
    long maxRequestBytes() {
        long bytes = bytes();
        for (Change change : changes) {
            bytes += 16L * change.row().schema().size();
        }
        return bytes;
    }

    long bytes() {
        long bytes = 0;
        for (Change change : changes) {
            bytes += RowBytes.of(change.row()).length;
        }
        return bytes;
    }
}
