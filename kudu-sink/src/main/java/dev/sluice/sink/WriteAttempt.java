package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import com.stumbleupon.async.Deferred;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduErrors;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.kudu.client.AsyncKuduSession;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.RowError;
import org.apache.kudu.client.SessionConfiguration;
import org.apache.kudu.client.Status;
import org.jspecify.annotations.Nullable;

/**
 * Sends writes to one table once, and records Kudu's answer in each.
 *
 * <p>The writes have distinct keys, so their order is free. They are sent in chunks, and each chunk is encoded while
 * the previous one is at the server. That keeps both sides busy, and bounds the client's objects, which are many times
 * a row's size.
 */
final class WriteAttempt {
    /** A server takes a request of up to 50 MiB, and the client never splits one. Two chunks may be in flight. */
    private static final long MAX_REQUEST_BYTES = 24 << 20;

    private record Sent(KeyWrite write, Change change) {}

    private record Chunk(List<Sent> sent, long cost, Stopwatch age, Deferred<List<OperationResponse>> responses) {}

    private final Target target;
    private final boolean rangesAreFresh;
    private final FreezeGuard freezeGuard;

    /** The error that left some write's outcome unknown, or null if there has been none. */
    private @Nullable String unknownOutcomeReason;

    private @Nullable Status lastStatus;
    private String lastReason = "";

    /**
     * Creates an attempt. {@code rangesAreFresh} says that the table was opened after the last of the changes had
     * arrived.
     */
    WriteAttempt(Target target, boolean rangesAreFresh, FreezeGuard freezeGuard) {
        this.target = target;
        this.rangesAreFresh = rangesAreFresh;
        this.freezeGuard = freezeGuard;
    }

    /** Returns whether every outcome is known. If not, the client may hold requests, and must be closed at once. */
    boolean run(List<KeyWrite> writes, ChunkBudget budget) throws IOException, InterruptedException {
        Queue<Chunk> inFlight = new ArrayDeque<>();
        Queue<KeyWrite> unsent = new ArrayDeque<>(writes);
        long cost = budget.forFirstChunk();
        while (unknownOutcomeReason == null && !(unsent.isEmpty() && inFlight.isEmpty())) {
            if (!unsent.isEmpty() && inFlight.size() < 2) {
                inFlight.add(send(unsent, cost));
            } else {
                receive(inFlight.remove(), budget);
            }
            cost = budget.forNextChunk();
        }
        inFlight.forEach(
                chunk -> chunk.sent().forEach(sent -> sent.write().fail(requireNonNull(unknownOutcomeReason))));
        unsent.forEach(write -> write.fail(requireNonNull(unknownOutcomeReason)));
        return unknownOutcomeReason == null;
    }

    private Chunk send(Queue<KeyWrite> unsent, long maxCost) throws KuduException, InterruptedException {
        List<Sent> sent = new ArrayList<>();
        List<org.apache.kudu.client.Operation> operations = new ArrayList<>();
        long cost = 0;
        long requestBytes = 0;
        while (!unsent.isEmpty() && cost < maxCost) {
            requestBytes += unsent.element().maxRequestBytes();
            if (requestBytes > MAX_REQUEST_BYTES && cost > 0) {
                break;
            }
            KeyWrite write = unsent.remove();
            cost += ChunkBudget.costOf(write);
            for (Change change : write.begin()) {
                try {
                    // Binding again is cheap, and picks up any ALTER TABLE that happened after the change arrived.
                    var operation = target.toOperation(target.bind(change));
                    if (operation != null) {
                        operations.add(operation);
                        sent.add(new Sent(write, change));
                    }
                } catch (BadInputException e) {
                    write.refuse(change, String.valueOf(e.getMessage()));
                }
            }
        }
        // This is the last moment to stop, since a client that is closed flushes what its sessions hold.
        freezeGuard.awaitPermissionToSend();
        AsyncKuduSession session = target.handle().client().newSession();
        session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
        session.setMutationBufferSpace(operations.size() + 1);
        for (var operation : operations) {
            session.apply(operation);
        }
        // Closing flushes, and leaves the client no session to wait for when it shuts down.
        return new Chunk(sent, cost, Stopwatch.createStarted(), session.close());
    }

    private void receive(Chunk chunk, ChunkBudget budget) throws IOException, InterruptedException {
        List<OperationResponse> responses = KuduConnection.await(chunk.responses());
        budget.answered(chunk.cost(), chunk.age().elapsed());
        checkState(
                responses.size() == chunk.sent().size(),
                "Kudu answered %s of %s operations",
                responses.size(),
                chunk.sent().size());
        for (int i = 0; i < responses.size(); i++) {
            if (responses.get(i).hasRowError()) {
                handleError(chunk.sent().get(i), responses.get(i).getRowError());
            }
        }
    }

    /**
     * Returns a status's text without its trace. The last one is cached, because all rows of a failed request share one
     * status, whose text can run to pages.
     */
    @SuppressWarnings("ReferenceEquality")
    private String reasonOf(Status status) {
        if (status != lastStatus) {
            lastStatus = status;
            lastReason = KuduErrors.withoutTrace(status.toString());
        }
        return lastReason;
    }

    /**
     * Returns whether the status says that no range partition covers the row. The client adds the table's name only
     * when it has looked up that row's own key. Without the name, it has looked up the first key of a dropped tablet,
     * and the row may lie in a narrower range that replaced it.
     */
    private boolean isForNoRange(Status status) {
        return status.isNotFound() && status.toString().endsWith("does not exist in table: " + target.name());
    }

    private void handleError(Sent sent, RowError error) throws IOException {
        Status status = error.getErrorStatus();
        String reason = reasonOf(status);
        // An error names a tablet server only if it is that server's answer for this one row. Without a server, the
        // same statuses concern the whole request.
        boolean isAboutThisRow = error.getTsUUID() != null;
        if (isAboutThisRow && status.isInvalidArgument()) {
            sent.write().refuse(sent.change(), "Kudu refused the row: " + status + "; correct the value");
        } else if (rangesAreFresh && isForNoRange(status)) {
            // With no range for it the row cannot exist, so an update or a delete has nothing to do.
            if (sent.change().operation() == Operation.UPSERT || sent.change().operation() == Operation.INSERT) {
                sent.write()
                        .refuse(
                                sent.change(),
                                "no range partition holds its "
                                        + target.handle().rangeColumns() + "; add one or correct the key");
            }
        } else if (KuduErrors.isNotAuthorized(status)) {
            throw new IOException("Kudu does not let this job write to table '%s': %s; grant it the right"
                    .formatted(target.name(), reason));
        } else {
            sent.write().fail(reason);
            // An error about this row alone, InvalidArgument or NotFound means that the handle is out of date. After
            // any other error the rows may have been written.
            if (!isAboutThisRow && !status.isInvalidArgument() && !status.isNotFound()) {
                unknownOutcomeReason = reason;
            }
        }
    }
}
