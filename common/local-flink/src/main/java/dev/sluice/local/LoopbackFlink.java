package dev.sluice.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;

/** A Flink that runs inside this JVM, and keeps its state on this machine. */
@Internal
public final class LoopbackFlink {
    public static final String ADDRESS = "127.0.0.1";

    private LoopbackFlink() {}

    /** Returns options that keep Flink's own ports on loopback. */
    public static Configuration configuration() {
        Configuration config = new Configuration();
        for (String key : List.of(
                "rest.address",
                "rest.bind-address",
                "jobmanager.bind-host",
                "taskmanager.bind-host",
                "taskmanager.host")) {
            config.setString(key, ADDRESS);
        }
        config.setString("web.submit.enable", "false");
        return config;
    }

    /** Returns the metadata file of the newest checkpoint or savepoint below a folder. */
    public static Optional<Path> latestCheckpointIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.endsWith("_metadata"))
                    .max(Comparator.comparingLong(file -> file.toFile().lastModified()));
        }
    }
}
