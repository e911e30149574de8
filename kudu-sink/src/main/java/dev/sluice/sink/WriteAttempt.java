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
 * <p>The writes have distinct keys, so their order is free. They go in chunks, of which one is encoded while the one before
 * is at the server. That keeps both sides busy, and bounds the client's objects, which are many times a row's size.
 */
final class WriteAttempt {
    /** A server takes a request of up to 50 MiB, and the client never splits one. Two chunks may be in flight. */
    private static final long MAX_REQUEST_BYTES = 24 << 20;

    private record Sent(KeyWrite write, Change change) {}

    private record Chunk(List<Sent> sent, long cost, Stopwatch age, Deferred<List<OperationResponse>> responses) {}

    private final Target target;
    private final boolean rangesAreFresh;
    private final FreezeGuard freezeGuard;

    /** Why some write's outcome is unknown, if it is. */
    private @Nullable String doubt;

    private @Nullable Status lastStatus;
    private String lastReason = "";

    /** {@code rangesAreFresh} says that the table was opened after the last of the changes had arrived. */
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
        while (doubt == null && !(unsent.isEmpty() && inFlight.isEmpty())) {
            if (!unsent.isEmpty() && inFlight.size() < 2) {
                inFlight.add(send(unsent, cost));
            } else {
                receive(inFlight.remove(), budget);
            }
            cost = budget.forNextChunk();
        }
        inFlight.forEach(chunk -> chunk.sent().forEach(sent -> sent.write().fail(requireNonNull(doubt))));
        unsent.forEach(write -> write.fail(requireNonNull(doubt)));
        return doubt == null;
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
                    // Binding again is cheap, and follows an ALTER TABLE since the change arrived.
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
                judge(chunk.sent().get(i), responses.get(i).getRowError());
            }
        }
    }

    /** All rows of a failed request share one status, whose text can run to pages. */
    @SuppressWarnings("ReferenceEquality")
    private String reasonOf(Status status) {
        if (status != lastStatus) {
            lastStatus = status;
            lastReason = KuduErrors.withoutTrace(status.toString());
        }
        return lastReason;
    }

    /**
     * The client adds the table's name when it has looked up one row's key. Without the name, it has looked up the first key of a
     * tablet that was dropped, and the rows may lie in a narrower range that took its place.
     */
    private boolean isForNoRange(Status status) {
        return status.isNotFound() && status.toString().endsWith("does not exist in table: " + target.name());
    }

    private void judge(Sent sent, RowError error) throws IOException {
        Status status = error.getErrorStatus();
        String reason = reasonOf(status);
        // Only a server's verdict on one row names the server. The same statuses without it concern the whole request.
        boolean verdict = error.getTsUUID() != null;
        if (verdict && status.isInvalidArgument()) {
            sent.write().refuse(sent.change(), "Kudu refused the row: " + status + "; correct the value");
        } else if (rangesAreFresh && isForNoRange(status)) {
            // The row is absent, which is all the same to an update or a delete.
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
            // Those three say that the handle is out of date. After any other error the rows may have been written.
            if (!verdict && !status.isInvalidArgument() && !status.isNotFound()) {
                doubt = reason;
            }
        }
    }
}
