package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.stumbleupon.async.Deferred;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.kudu.internal.KuduConnection;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import org.apache.kudu.client.AsyncKuduClient;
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

    private record Sent(KeyWrite write, Change change) {}

    private record Chunk(List<Sent> sent, long cost, Stopwatch age, Deferred<List<OperationResponse>> responses) {}

    private final AsyncKuduClient client;
    private final Target target;
    private final boolean rangesAreFresh;
    private @Nullable String timeout;

    WriteAttempt(AsyncKuduClient client, Target target, boolean rangesAreFresh) {
        this.client = client;
        this.target = target;
        this.rangesAreFresh = rangesAreFresh;
    }

    void run(List<KeyWrite> writes, ChunkBudget budget) throws IOException, InterruptedException {
        Queue<Chunk> inFlight = new ArrayDeque<>();
        Iterator<KeyWrite> unsent = writes.iterator();
        for (long cost = budget.forFirstChunk(); unsent.hasNext() && timeout == null; cost = budget.forNextChunk()) {
            inFlight.add(send(unsent, cost));
            if (inFlight.size() > 1) {
                receive(inFlight.remove(), budget);
            }
        }
        // After a timeout, each further chunk would only wait out its own.
        unsent.forEachRemaining(write -> write.fail(requireNonNull(timeout)));
        while (!inFlight.isEmpty()) {
            receive(inFlight.remove(), budget);
        }
    }

    private Chunk send(Iterator<KeyWrite> unsent, long maxCost) throws KuduException {
        List<Sent> sent = new ArrayList<>();
        List<org.apache.kudu.client.Operation> operations = new ArrayList<>();
        long cost = 0;
        while (unsent.hasNext() && cost < maxCost) {
            KeyWrite write = unsent.next();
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
        AsyncKuduSession session = client.newSession();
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

    private void judge(Sent sent, RowError error) throws IOException {
        Status status = error.getErrorStatus();
        // Only a server's verdict on one row names the server. The same statuses without it concern the whole request.
        if (error.getTsUUID() != null && (status.isInvalidArgument() || status.isImmutable())) {
            sent.write().refuse(sent.change(), "Kudu refused the row: " + status + "; correct the value");
        } else if (rangesAreFresh && status.isNotFound() && status.toString().contains("accessed range partition")) {
            sent.write()
                    .refuse(
                            sent.change(),
                            "no range partition holds its " + target.rangeColumns() + "; add one or correct the key");
        } else if (status.isNotAuthorized()) {
            throw new IOException("Kudu does not let this job write to table '%s': %s; grant it the right"
                    .formatted(target.name(), status));
        } else {
            String failure = Ascii.truncate(status.toString(), 500, "...");
            sent.write().fail(failure);
            if (status.isTimedOut() || status.isRuntimeError()) {
                timeout = failure;
            }
        }
    }
}
