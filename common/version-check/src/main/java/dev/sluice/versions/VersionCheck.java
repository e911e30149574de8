package dev.sluice.versions;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a class path on which one of Sluice's modules is not a version that another was built for. Every entry point
 * calls {@link #run()} before it touches another module. The check is a module of its own, whose one method never
 * changes, so that it works whichever of the others is the wrong one.
 */
@Internal
public final class VersionCheck {
    /** For each module, the path of a class that all its releases have. Its {@code module.properties} lies beside that. */
    private static final Map<String, String> KNOWN_CLASSES = Map.of(
            "sluice-core", "dev/sluice/core/Change.class",
            "sluice-kudu-common", "dev/sluice/kudu/KuduCluster.class",
            "sluice-local-flink", "dev/sluice/local/LoopbackFlink.class",
            "sluice-testkit", "dev/sluice/testkit/TestKudu.class",
            "cdc-parser", "dev/sluice/cdc/CdcParser.class",
            "kudu-sink", "dev/sluice/sink/KuduSink.class",
            "kudu-source", "dev/sluice/source/KuduSource.class",
            "kudu-dimension-cache", "dev/sluice/dimension/KuduDimension.class",
            "kafka-router-sink", "dev/sluice/router/KafkaRouter.class",
            "kudu-sql", "dev/sluice/sql/KuduTableFactory.class");

    private static final String NEEDS = "needs.";
    private static final List<String> CONFLICTS = conflictsIn(VersionCheck.class.getClassLoader());

    private VersionCheck() {}

    /**
     * Throws an {@link IllegalStateException} that names each conflict, if there is one. The class path is read only
     * once.
     */
    public static void run() {
        if (!CONFLICTS.isEmpty()) {
            throw new IllegalStateException(
                    "These versions of Sluice's modules cannot work together: %s. Import dev.sluice:sluice-bom and name no versions yourself; mvn dependency:tree shows where each comes from"
                            .formatted(String.join("; ", CONFLICTS)));
        }
    }

    static List<String> conflictsIn(ClassLoader classPath) {
        SortedMap<String, Properties> modules = new TreeMap<>();
        KNOWN_CLASSES.forEach(
                (module, known) -> describe(known, classPath).ifPresent(found -> modules.put(module, found)));
        List<String> conflicts = new ArrayList<>();
        modules.forEach((user, described) -> modules.forEach((used, other) -> {
            String needed = described.getProperty(NEEDS + used);
            String present = other.getProperty("version");
            // A module that only Flink's lib folder has uses the others there, and not the job's copies.
            if (needed != null
                    && !isInherited(KNOWN_CLASSES.get(user), classPath)
                    && !Version.parse(present).canStandInFor(Version.parse(needed))) {
                conflicts.add("%s %s needs %s %s or a later patch of it, but %s is present"
                        .formatted(user, described.getProperty("version"), used, needed, present));
            }
        }));
        return conflicts;
    }

    private static boolean isInherited(@Nullable String knownClass, ClassLoader classPath) {
        ClassLoader parent = classPath.getParent();
        return parent != null
                && String.valueOf(parent.getResource(knownClass))
                        .equals(String.valueOf(classPath.getResource(knownClass)));
    }

    /** Reads the description from the same jar as the class, since another jar may have another version. */
    private static Optional<Properties> describe(String knownClass, ClassLoader classPath) {
        URL known = classPath.getResource(knownClass);
        if (known == null) {
            return Optional.empty();
        }
        Properties described = new Properties();
        try {
            URLConnection beside = new URL(known, "module.properties").openConnection();
            // A cached connection would keep the job's jar open after the job.
            beside.setUseCaches(false);
            try (InputStream stored = beside.getInputStream()) {
                described.load(stored);
            }
        } catch (FileNotFoundException e) {
            // Only the first release has no such file. All of its modules were built against the first core.
            described.putAll(Map.of("version", "0.1.0", NEEDS + "sluice-core", "0.1.0"));
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot read the version of " + known, e);
        }
        return Optional.of(described);
    }
}
