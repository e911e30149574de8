package dev.sluice.testkit;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.annotation.PublicEvolving;

/** One server in a process of its own, which a test can kill, pause and restart. It never outlives this JVM. */
@PublicEvolving
public final class ServerProcess {
    /**
     * A script that execs the server, and leaves a watcher that kills it when standard input closes. That pipe closes
     * when this JVM ends, even by SIGKILL, which no shutdown hook would see.
     */
    private static final String DIE_WITH_PARENT = """
            exec 3<&0
            (trap '' INT TERM HUP; read -r _ <&3; kill -9 $$) >/dev/null 2>&1 &
            exec "$@" </dev/null 3<&-
            """;

    private static final Duration START_TIMEOUT = Duration.ofSeconds(90);

    private final List<String> command;
    private final Path log;
    private final int port;
    private volatile Process process;

    /** Starts the server without waiting for it. */
    ServerProcess(List<String> command, Path log, int port) {
        this.command = ImmutableList.<String>builder()
                .add("sh", "-c", DIE_WITH_PARENT, "sluice-server")
                .addAll(command)
                .build();
        this.log = log;
        this.port = port;
        process = launch(List.of());
    }

    public int port() {
        return port;
    }

    public long pid() {
        return process.pid();
    }

    /** Runs a diagnostic command, such as {@code Thread.print}, in a server that is a JVM, and returns its output. */
    public String jcmd(String diagnostic) {
        return Commands.run(
                requireNonNull(log.getParent()), List.of(Commands.jdkTool("jcmd"), Long.toString(pid()), diagnostic));
    }

    /** Returns all that the server has printed. */
    public String log() {
        return Commands.read(log);
    }

    /** Ends the server as a crash would, and waits until it is gone. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    /** Freezes the server: its connections stay open, but nothing answers. */
    public void pause() {
        signal("STOP");
    }

    public void resume() {
        signal("CONT");
    }

    /** Starts the server again on its data and port, after killing it if it runs, and waits until it listens. */
    public void restart() {
        restartWith();
    }

    /** Like {@link #restart()}, with further arguments that last until the next restart. */
    public void restartWith(String... arguments) {
        kill();
        process = launch(List.of(arguments));
        awaitListening();
    }

    void awaitListening() {
        awaitReady(() -> {
            try (Socket socket = new Socket(Loopback.HOST, port)) {
                return socket.isConnected();
            } catch (ConnectException e) {
                return false;
            }
        });
    }

    /** Waits for a condition, but gives up at once, with the end of the log, if the server dies. */
    void awaitReady(Callable<Boolean> ready) {
        Await.until("the server that logs to " + log + " is ready", START_TIMEOUT, () -> {
            checkState(
                    process.isAlive(),
                    "A server stopped while starting. %s",
                    process.isAlive() ? "" : Commands.tail(log));
            return ready.call();
        });
    }

    private Process launch(List<String> moreArguments) {
        try {
            return new ProcessBuilder(Stream.concat(command.stream(), moreArguments.stream())
                            .toList())
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void signal(String name) {
        Commands.run(requireNonNull(log.getParent()), List.of("sh", "-c", "kill -" + name + " " + pid()));
    }
}
