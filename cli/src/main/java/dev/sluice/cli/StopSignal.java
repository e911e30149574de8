package dev.sluice.cli;

import com.google.common.reflect.Reflection;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Turns the first Ctrl-C into a request to stop. A shutdown hook would race with Flink's own hooks, which delete the
 * job's files.
 */
final class StopSignal {

    private StopSignal() {}

    /** Returns a future that the first SIGINT or SIGTERM completes. The second ends the JVM. */
    static CompletableFuture<Boolean> install() throws ReflectiveOperationException {
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        // The JDK supports this class, but javac warns of any direct use, and no annotation silences that.
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
        Object handler = Reflection.newProxy(handlerType, (proxy, method, arguments) -> {
            if (!stop.complete(true)) {
                System.exit(Interrupted.EXIT_STATUS);
            }
            return null;
        });
        for (String name : List.of("INT", "TERM")) {
            signal.getMethod("handle", signal, handlerType)
                    .invoke(null, signal.getConstructor(String.class).newInstance(name), handler);
        }
        return stop;
    }
}
