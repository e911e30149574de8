package dev.sluice.testkit;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import dev.sluice.local.LoopbackFlink;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessSpec;
import org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils;
import org.apache.flink.runtime.jobmanager.JobManagerProcessUtils;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.runtime.util.config.memory.ProcessMemoryUtils;

/**
 * A real Flink session cluster on loopback: a JobManager and two TaskManagers, each in a process of its own, with the
 * memory and class loading of Flink's distribution and only its libraries. It has the version of the Flink on this
 * JVM's class path.
 */
@PublicEvolving
public final class TestFlink implements AutoCloseable {
    private static final int TASK_MANAGERS = 2;
    private static final List<String> LIBRARIES = List.of(
            "clients",
            "connector-files",
            "connector-base",
            "json",
            "table-api-java-bridge",
            "table-runtime",
            "table-planner-loader");
    private static final Pattern SUBMITTED = Pattern.compile("submitted with JobID (\\p{XDigit}{32})");

    private final Path folder = Commands.newFolder("sluice-flink-");
    private final int restPort = Loopback.freePort();
    private final Path libraries = fetchLibraries();
    private final Configuration config = LoopbackFlink.configuration();
    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final List<ServerProcess> servers = new ArrayList<>();

    private TestFlink(List<String> settings) {
        List<String> own = List.of(
                "rest.port=" + restPort,
                "jobmanager.rpc.address=" + Loopback.ADDRESS,
                "jobmanager.rpc.port=" + Loopback.freePort(),
                "jobmanager.memory.process.size=1600m",
                "taskmanager.memory.process.size=1728m",
                "taskmanager.numberOfTaskSlots=4",
                "io.tmp.dirs=" + folder,
                "web.tmpdir=" + folder,
                "execution.checkpointing.dir=" + folder.resolve("checkpoints").toUri());
        LocalFlink.apply(Iterables.concat(own, settings), config);
    }

    /** Starts a cluster, with further settings given as {@code key=value}. */
    public static TestFlink start(String... settings) {
        TestFlink flink = new TestFlink(List.of(settings));
        try {
            flink.launch();
            return flink;
        } catch (RuntimeException e) {
            flink.close();
            throw e;
        }
    }

    private static Path fetchLibraries() {
        String version = EnvironmentInformation.getVersion();
        List<String> artifacts = Stream.concat(
                        LIBRARIES.stream().map(name -> "org.apache.flink:flink-" + name + ":" + version),
                        Stream.of("log4j-slf4j-impl", "log4j-core")
                                .map(name -> "org.apache.logging.log4j:" + name + ":2.26.1"))
                .toList();
        return Downloads.cached("flink-" + version, target -> Downloads.maven(target, "copy-dependencies", artifacts));
    }

    private void launch() {
        Await.unchecked(() -> Files.write(
                folder.resolve("config.yaml"), ConfigurationUtils.convertConfigToWritableLines(config, true)));
        String jobManager = ProcessMemoryUtils.generateJvmParametersStr(
                JobManagerProcessUtils.processSpecFromConfig(config), false);
        serve(jobManager, "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint", "", restPort);
        TaskExecutorProcessSpec memory = TaskExecutorProcessUtils.processSpecFromConfig(config);
        for (int i = 0; i < TASK_MANAGERS; i++) {
            int port = Loopback.freePort();
            serve(
                    "-XX:+UseG1GC " + ProcessMemoryUtils.generateJvmParametersStr(memory),
                    "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
                    TaskExecutorProcessUtils.generateDynamicConfigsStr(memory) + " -D taskmanager.rpc.port=" + port,
                    port);
        }
        servers.forEach(ServerProcess::awaitListening);
        jobManager()
                .awaitReady(() -> request("GET", "/overview", "")
                                        .orElseGet(JsonObject::new)
                                        .get("taskmanagers")
                                instanceof JsonPrimitive count
                        && count.getAsInt() == TASK_MANAGERS);
    }

    private void serve(String jvmOptions, String main, String options, int port) {
        Splitter words = Splitter.on(' ').omitEmptyStrings();
        // Soft references would keep an ended job's classes for an hour, and so hide whether anything else does.
        List<String> command = java(
                words.splitToList(jvmOptions + " -XX:SoftRefLRUPolicyMSPerMB=0"),
                main,
                Iterables.concat(List.of("--configDir", folder.toString()), words.split(options)));
        servers.add(new ServerProcess(command, folder.resolve("server-" + port + ".log"), port));
    }

    private List<String> java(List<String> jvmOptions, String main, Iterable<String> arguments) {
        return ImmutableList.<String>builder()
                .add(
                        "env",
                        "FLINK_CONF_DIR=" + folder,
                        Commands.jdkTool("java"),
                        "-Dlog4j2.level=WARN",
                        "--add-opens=java.base/java.lang=ALL-UNNAMED",
                        "--add-opens=java.base/java.util=ALL-UNNAMED")
                .addAll(jvmOptions)
                .add("-cp", libraries(), main)
                .addAll(arguments)
                .build();
    }

    public ServerProcess jobManager() {
        return servers.get(0);
    }

    public List<ServerProcess> taskManagers() {
        return List.copyOf(servers.subList(1, servers.size()));
    }

    /**
     * Calls Flink's command line as {@code flink run --detached ARGUMENTS}, and returns the id of the job, or of the
     * last of several.
     */
    public String run(List<String> arguments) {
        String output = Commands.run(
                folder,
                java(
                        List.of("-XX:TieredStopAtLevel=1"),
                        "org.apache.flink.client.cli.CliFrontend",
                        Iterables.concat(List.of("run", "--detached"), arguments)));
        return SUBMITTED
                .matcher(output)
                .results()
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new IllegalStateException("No job was submitted:\n" + output))
                .group(1);
    }

    /** Returns the class path of Flink's libraries, which stands for its {@code lib} folder. */
    public String libraries() {
        return libraries + "/*";
    }

    /** Returns a job's state, such as {@code RUNNING}. */
    public String stateOf(String job) {
        return get("/jobs/" + job + "/status").get("status").getAsString();
    }

    /** Waits like {@link Await#until}, but throws the job's failure as soon as it has failed for good. */
    public void awaitWhileRunning(String job, String what, Duration timeout, Callable<Boolean> condition) {
        Await.until(what, timeout, () -> {
            checkState(
                    !stateOf(job).equals("FAILED"),
                    "The job failed: %s",
                    stateOf(job).equals("FAILED") ? failuresOf(job) : "");
            return condition.call();
        });
    }

    /** Returns the stack traces of a job's latest failures. */
    public List<String> failuresOf(String job) {
        return get("/jobs/" + job + "/exceptions")
                .getAsJsonObject("exceptionHistory")
                .getAsJsonArray("entries")
                .asList()
                .stream()
                .map(entry -> entry.getAsJsonObject().get("stacktrace").getAsString())
                .toList();
    }

    public void cancel(String job) {
        checkState(request("PATCH", "/jobs/" + job, "").isPresent(), "Flink cannot cancel job %s", job);
        Await.until("the job is cancelled", () -> stateOf(job).equals("CANCELED"));
    }

    /** Stops a job, and returns the path of its savepoint. */
    public String stopWithSavepoint(String job) {
        JsonObject target = new JsonObject();
        target.addProperty(
                "targetDirectory", folder.resolve("savepoints").toUri().toString());
        String progress = "/jobs/%s/savepoints/%s"
                .formatted(
                        job,
                        request("POST", "/jobs/" + job + "/stop", target.toString())
                                .orElseThrow()
                                .get("request-id")
                                .getAsString());
        Await.until("the savepoint has ended", () -> get(progress).get("operation") instanceof JsonObject);
        JsonObject outcome = get(progress).getAsJsonObject("operation");
        checkState(outcome.has("location"), "The savepoint failed: %s", outcome);
        return outcome.get("location").getAsString();
    }

    private JsonObject get(String path) {
        return request("GET", path, "").orElseThrow(() -> new IllegalStateException("Flink has no answer for " + path));
    }

    private Optional<JsonObject> request(String method, String path, String body) {
        HttpResponse<String> response = Await.unchecked(() -> http.send(
                HttpRequest.newBuilder(URI.create("http://" + Loopback.at(restPort) + path))
                        .method(method, HttpRequest.BodyPublishers.ofString(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString()));
        return response.statusCode() >= 300
                ? Optional.empty()
                : Optional.of(JsonParser.parseString(response.body()).getAsJsonObject());
    }

    @Override
    public void close() {
        servers.forEach(ServerProcess::kill);
        Commands.delete(folder);
    }
}
