package dev.sluice.sql;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.sluice.testkit.TestKudu;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kudu.Common;
import org.apache.kudu.rpc.RpcHeader;
import org.apache.kudu.tserver.Tserver;

/**
 * Stands in front of a real tablet server, and does to new scans what the server does only with Ranger or with a very large
 * tablet. Everything else passes unchanged. Kudu does not encrypt on loopback, so the gate can read each request.
 */
final class ScanGate implements AutoCloseable {
    /** A connection opens with "hrpc" and three bytes of flags. After that, each message has its length in front. */
    private static final int PREAMBLE_BYTES = 7;

    final TestKudu kudu;

    /** The columns that scans may read, or null for all. */
    volatile Set<String> grantedColumns;

    /** How long an ordered scan takes to find its first row. */
    volatile Duration orderedScanTime = Duration.ZERO;

    final AtomicInteger heldScans = new AtomicInteger();

    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();

    ScanGate() throws IOException {
        kudu = TestKudu.start(1, "--rpc_advertised_addresses=127.0.0.1:" + listener.getLocalPort());
        inBackground(() -> {
            while (true) {
                Socket client = listener.accept();
                Socket server = new Socket(
                        listener.getInetAddress(), kudu.tabletServers().get(0).port());
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                inBackground(() -> relayRequests(client, server));
                inBackground(() -> relayResponses(server, client));
            }
        });
    }

    /** Each loop ends with an exception, when its socket is closed. */
    private void inBackground(ThrowingRunnable<Exception> loop) {
        var unused = threads.submit(() -> {
            loop.run();
            return true;
        });
    }

    private void relayRequests(Socket client, Socket server) throws IOException, InterruptedException {
        try (client;
                server) {
            server.getOutputStream().write(client.getInputStream().readNBytes(PREAMBLE_BYTES));
            while (true) {
                byte[] message = receive(client);
                InputStream parts = new ByteArrayInputStream(message);
                RpcHeader.RequestHeader header = RpcHeader.RequestHeader.parseDelimitedFrom(parts);
                Tserver.ScanRequestPB scan =
                        header.getRemoteMethod().getMethodName().equals("Scan")
                                ? Tserver.ScanRequestPB.parseDelimitedFrom(parts)
                                : Tserver.ScanRequestPB.getDefaultInstance();
                if (scan.hasNewScanRequest() && !isGranted(scan.getNewScanRequest())) {
                    send(refusal(header.getCallId()), client);
                    continue;
                }
                if (scan.getNewScanRequest().getOrderMode() == Common.OrderMode.ORDERED && !orderedScanTime.isZero()) {
                    heldScans.incrementAndGet();
                    Thread.sleep(orderedScanTime.toMillis());
                }
                send(message, server);
            }
        }
    }

    private static void relayResponses(Socket server, Socket client) throws IOException {
        try (client;
                server) {
            while (true) {
                send(receive(server), client);
            }
        }
    }

    /**
     * Follows GetScanPrivilegesOrRespond in Kudu's tablet_service.cc: a scan of no columns needs them all, and so does a diff scan,
     * whose virtual column no grant names. Any other needs the columns that it reads or filters by.
     */
    private boolean isGranted(Tserver.NewScanRequestPB scan) {
        Set<String> granted = grantedColumns;
        return granted == null
                || (scan.getProjectedColumnsCount() > 0
                        && scan.getProjectedColumnsList().stream()
                                .allMatch(column -> granted.contains(column.getName()))
                        && scan.getColumnPredicatesList().stream()
                                .allMatch(test -> granted.contains(test.getColumn())));
    }

    private static byte[] refusal(int call) throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        RpcHeader.ResponseHeader.newBuilder()
                .setCallId(call)
                .setIsError(true)
                .build()
                .writeDelimitedTo(message);
        RpcHeader.ErrorStatusPB.newBuilder()
                .setCode(RpcHeader.ErrorStatusPB.RpcErrorCodePB.FATAL_UNAUTHORIZED)
                .setMessage("Not authorized: not authorized to Scan")
                .build()
                .writeDelimitedTo(message);
        return message.toByteArray();
    }

    private static byte[] receive(Socket from) throws IOException {
        DataInputStream in = new DataInputStream(from.getInputStream());
        return in.readNBytes(in.readInt());
    }

    private static synchronized void send(byte[] message, Socket to) throws IOException {
        to.getOutputStream().write(Bytes.concat(Ints.toByteArray(message.length), message));
    }

    @Override
    public void close() throws IOException {
        kudu.close();
        listener.close();
        threads.shutdownNow();
    }
}
