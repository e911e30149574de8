package dev.sluice.kudu.internal;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Stopwatch;
import dev.sluice.kudu.KuduCluster;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.kudu.client.KuduException;
import org.jspecify.annotations.Nullable;

/**
 * Gives one owner access to Kudu's tables, through a client that is replaced after a request has failed. Thread-safe.
 *
 * <p>A client does not recover from a server that hangs. It keeps asking that server for five minutes, although the
 * others have elected a new leader, and it sends a request that has timed out again whenever the server responds. Only
 * a new client avoids both problems. The first client is made on first use.
 */
public final class Tables implements AutoCloseable {
    /** Swapping two tables takes two renames, between which no table has the name. */
    private static final Duration SWAP_TIME = Duration.ofSeconds(3);

    private static final long SWAP_POLL_MILLIS = 100;

    /** Work that may be done again, on another client. */
    public interface Work<T> {
        T run(Lease client) throws IOException, InterruptedException;
    }

    private static final class Client {
        final KuduConnection connection;
        final Map<String, TableHandle> handles = new ConcurrentHashMap<>();
        int leases;

        Client(KuduConnection connection) {
            this.connection = connection;
        }
    }

    private final Supplier<KuduConnection> connector;
    private final Set<String> namesSeen = ConcurrentHashMap.newKeySet();
    private final Set<Client> open = new HashSet<>();
    private @Nullable Client current;
    private boolean closed;

    private Tables(Supplier<KuduConnection> connector) {
        this.connector = connector;
    }

    public static Tables forReading(KuduCluster cluster) {
        return new Tables(() -> new KuduConnection(cluster));
    }

    /**
     * Returns an instance whose clients discard unsent requests when they close, so that no stale write leaves this
     * machine.
     */
    public static Tables forWriting(KuduCluster cluster) {
        return new Tables(() -> new KuduConnection(cluster).discardingUnsentOnClose());
    }

    /** Borrows the current client, which stays open until the lease is closed. */
    public synchronized Lease lease() {
        checkState(!closed, "The connection to Kudu has been closed");
        if (current == null) {
            current = new Client(connector.get());
            open.add(current);
        }
        current.leases++;
        return new Lease(current);
    }

    /** Does the work, and after each failure of Kudu does it again on a new client, for as long as the backoff allows. */
    public <T> T retrying(Backoff backoff, Work<T> work) throws IOException, InterruptedException {
        while (true) {
            KuduException failure;
            try (Lease client = lease()) {
                try {
                    return work.run(client);
                } catch (KuduException e) {
                    failure = e;
                    client.retire();
                }
            }
            backoff.pauseAfter(failure.getStatus());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        open.forEach(client -> client.connection.close());
        open.clear();
    }

    /** A borrowed client, for use by one thread. */
    public final class Lease implements AutoCloseable {
        private final Client client;

        private Lease(Client client) {
            this.client = client;
        }

        public KuduConnection connection() {
            return client.connection;
        }

        /** Returns a handle of the table that is younger than {@code maxAge}. */
        public TableHandle table(String name, Duration maxAge) throws KuduException, InterruptedException {
            TableHandle known = client.handles.get(name);
            return known != null && known.isUsableWithin(maxAge) ? known : reopen(name);
        }

        /**
         * Returns a handle of the table that has this name now. The client also forgets which ranges had no partition.
         *
         * @throws IllegalArgumentException if there is no such table
         */
        public TableHandle reopen(String name) throws KuduException, InterruptedException {
            TableHandle handle = openThroughSwap(name);
            client.handles.put(name, handle);
            namesSeen.add(name);
            return handle;
        }

        private TableHandle openThroughSwap(String name) throws KuduException, InterruptedException {
            Stopwatch waited = Stopwatch.createStarted();
            while (true) {
                try {
                    return client.connection.handleOf(name);
                } catch (IllegalArgumentException absent) {
                    if (!namesSeen.contains(name) || waited.elapsed().compareTo(SWAP_TIME) > 0) {
                        throw absent;
                    }
                    Thread.sleep(SWAP_POLL_MILLIS);
                }
            }
        }

        /** Gives later leases a new client. This one stops when its last lease is closed. */
        public void retire() {
            synchronized (Tables.this) {
                if (current == client) {
                    current = null;
                }
            }
        }

        /** Ends the lease. If that ends a retired client, it returns only when the client has stopped. */
        @Override
        public void close() {
            synchronized (Tables.this) {
                if (--client.leases == 0 && client != current && open.remove(client)) {
                    client.connection.close();
                    client.connection.checkStopped();
                }
            }
        }
    }
}
