package dev.sluice.kudu;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toSet;

import com.google.common.base.Ascii;
import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kudu.client.KuduException;
import org.jspecify.annotations.Nullable;

/**
 * Reads schemas through one client, and waits through an outage. The client closes itself when it is idle, since most
 * jobs ask only as they start, and not every owner of a session is told to close it.
 */
final class SchemaSession implements SchemaProvider.Session {
    private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(2);
    private static final long IDLE_SECONDS = 10;
    private static final long TABLE_LIST_MAX_AGE_MILLIS = 200;

    private final KuduCluster cluster;
    private @Nullable KuduConnection connection;
    private @Nullable ScheduledExecutorService idleTimer;
    private boolean usedLately;
    private volatile boolean closing;

    /** The cluster's tables at the last miss, in lower case, since a cluster that uses the Hive Metastore ignores case. */
    private Set<String> tables = Set.of();

    private final Stopwatch sinceTableList = Stopwatch.createUnstarted();

    SchemaSession(KuduCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public synchronized TableSchema schemaOf(String table) {
        // A feed with shifted fields can name a different unknown table in every line. The recent table list answers
        // those, which would otherwise cost two requests each.
        checkArgument(
                !sinceTableList.isRunning()
                        || sinceTableList.elapsed(MILLISECONDS) > TABLE_LIST_MAX_AGE_MILLIS
                        || tables.contains(Ascii.toLowerCase(table)),
                "Kudu at %s has no table '%s'; create it or correct the name",
                cluster,
                table);
        Backoff backoff =
                new Backoff("read the schema of table '%s' from Kudu at %s".formatted(table, cluster), LONGEST_OUTAGE);
        while (true) {
            try {
                return read(table);
            } catch (KuduException e) {
                disconnect();
                checkState(!closing, "The job ended while it waited for Kudu at %s", cluster);
                pause(backoff, e);
            }
        }
    }

    private TableSchema read(String table) throws KuduException {
        KuduConnection kudu = connect();
        try {
            return KuduTypes.schemaOf(kudu.open(table));
        } catch (IllegalArgumentException unknown) {
            tables = kudu.client().getTablesList().getTablesList().stream()
                    .map(Ascii::toLowerCase)
                    .collect(toSet());
            sinceTableList.reset().start();
            throw unknown;
        }
    }

    private static void pause(Backoff backoff, KuduException failure) {
        try {
            backoff.pauseAfter(failure.getStatus());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for Kudu", e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the connection.
    private KuduConnection connect() {
        usedLately = true;
        if (connection == null) {
            connection = new KuduConnection(cluster);
            idleTimer = Executors.newSingleThreadScheduledExecutor(new ThreadFactoryBuilder()
                    .setNameFormat("sluice-kudu-schemas")
                    .setDaemon(true)
                    .build());
            idleTimer.scheduleWithFixedDelay(this::disconnectIfIdle, IDLE_SECONDS, IDLE_SECONDS, SECONDS);
        }
        return connection;
    }

    private synchronized void disconnectIfIdle() {
        if (!usedLately) {
            disconnect();
        }
        usedLately = false;
    }

    private synchronized void disconnect() {
        if (connection != null && idleTimer != null) {
            idleTimer.shutdown();
            connection.close();
            connection = null;
        }
    }

    @Override
    public void close() {
        closing = true;
        disconnect();
        closing = false;
    }
}
