package dev.sluice.kudu.internal;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import com.stumbleupon.async.Deferred;
import dev.sluice.kudu.KuduCluster;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kudu.client.AsyncKuduClient;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.shaded.io.netty.bootstrap.Bootstrap;
import org.apache.kudu.shaded.io.netty.channel.ChannelOption;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kudu client of one owner. Closing it drops requests in flight, so none is retried after its owner is gone. */
public final class KuduConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(KuduConnection.class);
    private static final long CLOSE_TIMEOUT_MILLIS = 2000;
    private static final long STOP_TIMEOUT_MILLIS = 20_000;

    /** The client's own pool would keep its thread, and with it the job's classes, for a minute after closing. */
    private final ExecutorService network = Executors.newSingleThreadExecutor(new ThreadFactoryBuilder()
            .setNameFormat("sluice-kudu-network")
            .setDaemon(true)
            .build());

    private final KuduCluster cluster;
    private final @Nullable KerberosLogin login;
    private final AsyncKuduClient client;
    private volatile boolean closed;

    /** Work that needs a connection. */
    public interface Call<T> {
        T run(KuduConnection kudu) throws KuduException;
    }

    public KuduConnection(KuduCluster cluster) {
        this.cluster = cluster;
        long timeout = cluster.timeout().toMillis();
        AsyncKuduClient.AsyncKuduClientBuilder builder = new AsyncKuduClient.AsyncKuduClientBuilder(cluster.masters())
                .workerCount(1)
                .nioExecutor(network)
                .disableStatistics()
                .defaultOperationTimeoutMs(timeout)
                .defaultAdminOperationTimeoutMs(timeout);
        login = KerberosLogin.start(cluster.keytab());
        client = login == null ? builder.build() : login.build(builder);
    }

    /**
     * Makes {@link #close} reset the TCP connections, which discards unsent data. Call it before any request.
     *
     * <p>After an ordinary close the kernel keeps sending buffered data, for minutes if the network or the server is
     * stalled, and a server counts a request's timeout only from its arrival.
     */
    KuduConnection discardingUnsentOnClose() {
        networkSettings().option(ChannelOption.SO_LINGER, 0);
        return this;
    }

    /**
     * Returns the client's Netty bootstrap, by reflection. The client has no public way to set socket options, or to
     * stop its event loop when a connection will not close.
     */
    private Bootstrap networkSettings() {
        try {
            Field bootstrap = AsyncKuduClient.class.getDeclaredField("bootstrap");
            bootstrap.setAccessible(true);
            return (Bootstrap) bootstrap.get(client);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Sluice cannot use this kudu-client; use the version that its POM names", e);
        }
    }

    /** Connects for one call. */
    public static <T> T briefly(KuduCluster cluster, Call<T> call) {
        try (KuduConnection kudu = new KuduConnection(cluster)) {
            return call.run(kudu);
        } catch (KuduException e) {
            // The client's trace of its attempts stays in the cause.
            String reason = KuduErrors.withoutTrace(String.valueOf(e.getMessage()));
            throw new UncheckedIOException("Kudu at %s %s: %s".formatted(cluster, adviceOn(e), reason), e);
        }
    }

    private static String adviceOn(KuduException failure) {
        // A failed negotiation arrives under several statuses.
        if (failure.getStatus().isNotAuthorized()
                || String.valueOf(failure.getMessage()).contains("authenticat")) {
            return "did not admit this client; give it a keytab, or add KuduClient to Flink's security.kerberos.login.contexts, and check the principal's rights";
        }
        return failure.getStatus().isInvalidArgument()
                ? "refused the request"
                : "did not answer; check the masters' addresses and that they run";
    }

    /** Waits for an answer of the asynchronous client, which ends every request by its own timeout. */
    public static <T> T await(Deferred<T> answer) throws IOException, InterruptedException {
        try {
            return answer.join();
        } catch (IOException | InterruptedException e) {
            throw e;
        } catch (Exception e) {
            throw new IOException("The Kudu client failed: " + e.getMessage(), e);
        }
    }

    public KuduClient client() {
        return client.syncClient();
    }

    public AsyncKuduClient asyncClient() {
        return client;
    }

    /**
     * Opens a table with its current schema and partitions.
     *
     * @throws IllegalArgumentException if there is no such table
     */
    public KuduTable open(String table) throws KuduException {
        KuduTable opened;
        try {
            opened = client().openTable(table);
        } catch (KuduException e) {
            if (e.getStatus().isNotFound()) {
                throw noSuchTable(table, e);
            }
            throw e;
        }
        // A soft-deleted table still opens, and takes writes.
        // Kudu before 1.17 lists its live tables when asked for the deleted ones.
        if (isListed(opened, true) && !isListed(opened, false)) {
            throw new IllegalArgumentException(
                    "Kudu at %s has no table '%s' but a soft-deleted one; recall it with 'kudu table recall', or correct the name"
                            .formatted(cluster, table));
        }
        return opened;
    }

    private boolean isListed(KuduTable table, boolean amongSoftDeleted) throws KuduException {
        try {
            // Only the asynchronous client filters the soft-deleted tables by name.
            return client.getTablesList(table.getName(), amongSoftDeleted)
                    .join()
                    .getTablesList()
                    .contains(table.getName());
        } catch (Exception e) {
            Throwables.throwIfInstanceOf(e, KuduException.class);
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new IllegalStateException("Could not list the tables of Kudu at " + cluster, e);
        }
    }

    private IllegalArgumentException noSuchTable(String table, KuduException cause) throws KuduException {
        String bare = table.substring(table.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
        List<String> similar = client().getTablesList().getTablesList().stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains(bare))
                .limit(5)
                .toList();
        return new IllegalArgumentException(
                "Kudu at %s has no table '%s'; create it or correct the name%s"
                        .formatted(cluster, table, similar.isEmpty() ? "" : ". Similar names: " + similar),
                cause);
    }

    /** Like {@link #open}, for work that ends before the table can have changed. Longer work uses {@link Tables}. */
    public TableHandle handleOf(String table) throws KuduException {
        return new TableHandle(this, open(table));
    }

    boolean isClosed() {
        return closed;
    }

    /** Throws unless the network thread, which sends every request, has ended. */
    void checkStopped() {
        checkState(
                network.isTerminated(),
                "A client of Kudu at %s has not stopped, and could still send old requests; restart the job",
                cluster);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The thread's end is awaited instead.
    public void close() {
        closed = true;
        // A cancelled task closes with its interrupt set, and must still see the connections end.
        boolean interrupted = Thread.interrupted();
        try {
            client.shutdown().joinUninterruptibly(CLOSE_TIMEOUT_MILLIS);
        } catch (Exception e) {
            LOG.warn("The client of Kudu at {} did not close in time, and is cut off: {}", cluster, e.toString());
            networkSettings().config().group().shutdownGracefully(0, 0, MILLISECONDS);
        } finally {
            network.shutdown();
            // The thread's last steps load classes, which Flink forbids once the job has ended.
            if (!Uninterruptibles.awaitTerminationUninterruptibly(network, STOP_TIMEOUT_MILLIS, MILLISECONDS)) {
                LOG.warn("The network thread of a client of Kudu at {} still runs", cluster);
            }
            if (login != null) {
                login.close();
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
