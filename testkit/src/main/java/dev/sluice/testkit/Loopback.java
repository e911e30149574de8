package dev.sluice.testkit;

import com.google.common.net.InetAddresses;
import dev.sluice.local.LoopbackFlink;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;

/** Hands out free loopback ports. */
final class Loopback {
    static final String ADDRESS = LoopbackFlink.ADDRESS;
    static final InetAddress HOST = InetAddresses.forString(ADDRESS);

    // These ports lie below the ephemeral range, so no outgoing connection can take the port of a restarting server.
    private static final int FIRST_PORT = 10_000;
    private static final int END_PORT = 32_000;
    private static final Set<Integer> HANDED_OUT = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    static int freePort() {
        IOException last = null;
        for (int attempt = 0; attempt < 100; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(FIRST_PORT, END_PORT);
            if (HANDED_OUT.add(port)) {
                try (ServerSocket probe = new ServerSocket(port, 1, HOST)) {
                    return probe.getLocalPort();
                } catch (IOException e) {
                    last = e;
                }
            }
        }
        throw new IllegalStateException("Found no free port on " + ADDRESS, last);
    }

    static String at(int port) {
        return ADDRESS + ":" + port;
    }
}
