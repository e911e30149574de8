package dev.sluice.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.ServerProcess;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestFlink;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shaded jars on a Flink cluster of separate processes. */
@Tag(Project.SLOW)
@ExtendWith(Servers.class)
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class ClusterTest {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    /** JDK 17 remembers the last record class whose equals it linked, and the last whose hashCode, until another takes its place. */
    private static final int LOADERS_IN_JDK_CACHES = 2;

    private static TestFlink flink;

    private final TestKudu kudu;
    private final TestKafka kafka;

    @TempDir
    Path folder;

    ClusterTest(TestKudu kudu, TestKafka kafka) {
        this.kudu = kudu;
        this.kafka = kafka;
    }

    @BeforeAll
    static void start() {
        flink = TestFlink.start("taskmanager.load-balance.mode=SLOTS");
    }

    @AfterAll
    static void stop() {
        flink.close();
    }

    /** A job with its own topics and tables. Each input makes one result, which holds the input's word. */
    private final class Example {
        private final String name;
        private final String topic = kafka.newTopic("in", 2);
        private final List<String> settings = new ArrayList<>();
        private final UnaryOperator<String> line;
        private final Supplier<List<?>> results;

        Example(String name) throws IOException {
            this.name = name;
            String output = kafka.newTopic("out", 1);
            settings.addAll(List.of("--kafka.servers=" + kafka.servers(), "--job.checkpoint-interval=500 ms"));
            settings.addAll(
                    name.equals("sql") ? List.of() : List.of("--kafka.topic=" + topic, "--kafka.group=" + topic));
            settings.addAll(
                    switch (name) {
                        case "cdc-to-kudu" ->
                            List.of(
                                    "--kudu.table=" + table(topic, "word:string:key,n:int32"),
                                    "--kudu.version-column=n");
                        case "enrich" ->
                            List.of(
                                    "--kudu.table=" + table(topic, "user_id:string:key,user_name:string"),
                                    "--enrich.table=" + table(output, "user_id:string:key,user_name:string"),
                                    "--enrich.event-columns=user_id",
                                    "--enrich.columns=user_name",
                                    "--enrich.placement=broadcast");
                        case "route" ->
                            List.of(
                                    "--route.otherwise=" + output,
                                    "--output.guarantee=exactly-once",
                                    "--output.transactional-id-prefix=" + topic);
                        case "word-count" -> List.of("--output.topic=" + output);
                        default ->
                            List.of(
                                    "--var.name=" + table(topic, "word:string:key,n:int32"),
                                    "--script=" + Files.writeString(folder.resolve(topic), """
CREATE TABLE feed (word STRING PRIMARY KEY NOT ENFORCED, n INT) WITH ('connector' = 'kafka', 'topic' = '${var.name}', 'properties.bootstrap.servers' = '${kafka.servers}', 'scan.startup.mode' = 'earliest-offset', 'format' = 'delimited-cdc');
CREATE TABLE words (word STRING PRIMARY KEY NOT ENFORCED, n INT) WITH ('connector' = 'kudu', 'masters' = '${kudu.masters}', 'table-name' = '${var.name}');
INSERT INTO words SELECT * FROM feed;"""));
                    });
            boolean toKafka = name.equals("route") || name.equals("word-count");
            settings.addAll(toKafka ? List.of() : List.of("--kudu.masters=" + kudu.masters()));
            line = word -> toKafka || name.equals("enrich") ? word : "I|" + word + "|1";
            results = () -> toKafka
                    ? kafka.read(output).stream().map(ConsumerRecord::value).toList()
                    : kudu.rows(topic);
        }

        String submit(List<String> options, String... more) throws IOException {
            return flink.run(ImmutableList.<String>builder()
                    .addAll(options)
                    .add(Project.shadedJarOf("cli").toString(), name)
                    .addAll(settings)
                    .add(more)
                    .build());
        }

        void pass(String word, String job) {
            kafka.send(topic, line.apply(word));
            flink.awaitWhileRunning(
                    job,
                    word + " has its result",
                    PATIENCE,
                    () -> results.get().toString().contains(word));
        }
    }

    private String table(String name, String columns) {
        return KuduCluster.at(kudu.masters())
                .createIfAbsent(NewTable.of(TableSchema.parse(name, columns)).hashPartitions(2))
                .table();
    }

    @ParameterizedTest
    @ValueSource(strings = {"cdc-to-kudu", "enrich", "route", "word-count", "sql"})
    void eachJobResumesFromASavepointAtAnotherParallelism(String name) throws Exception {
        Example example = new Example(name);
        String first = example.submit(List.of(), "--job.parallelism=2");
        example.pass("before", first);
        String savepoint = flink.stopWithSavepoint(first);
        // Neither the group's offsets nor a row in Kudu may stand in for the savepoint's.
        boolean inKudu = kudu.client().tableExists(example.topic);
        if (inKudu) {
            TableSchema schema = KuduCluster.at(kudu.masters()).schemas().schemaOf(example.topic);
            kudu.client().deleteTable(example.topic);
            KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(schema).hashPartitions(2));
        }

        String second = name.equals("sql")
                ? example.submit(List.of("--fromSavepoint", savepoint), "--job.parallelism=3")
                : example.submit(
                        List.of("--fromSavepoint", savepoint),
                        "--job.parallelism=3",
                        "--kafka.group=" + Names.unique("other"));
        example.pass("after", second);
        flink.cancel(second);

        assertThat(example.results.get()).hasSize(inKudu ? 1 : 2);
        assertThat(flink.failuresOf(second)).isEmpty();
    }

    /** As in the SQL client, the class path has Flink's libraries, the one jar, and nothing else. */
    @Test
    void theSqlJarNeedsOnlyFlinksLibraries() throws Exception {
        Path program = Files.writeString(folder.resolve("Client.java"), """
import org.apache.flink.table.api.*;
public class Client {
public static void main(String[] statements) throws Exception {
TableEnvironment sql = TableEnvironment.create(EnvironmentSettings.inBatchMode());
for (String key : new String[] {"rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host"}) sql.getConfig().set(key, "127.0.0.1");
for (String statement : statements) { TableResult result = sql.executeSql(statement); if (statement.startsWith("INSERT")) result.await(); else result.print(); }
System.exit(0);
}
}""");
        String table = Names.unique("client");
        Process client = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-cp",
                        flink.libraries() + File.pathSeparator + Project.shadedJarOf("kudu-sql"),
                        program.toString(),
                        "CREATE CATALOG k WITH ('type' = 'kudu', 'masters' = '%s')".formatted(kudu.masters()),
                        "USE CATALOG k",
                        "CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, name STRING)".formatted(table),
                        "INSERT INTO %s VALUES (7, 'bolt')".formatted(table),
                        "SELECT UPPER(name) FROM " + table)
                .redirectErrorStream(true)
                .start();

        assertThat(client.getInputStream()).asString(UTF_8).contains("BOLT");
    }

    @Test
    void twentyCyclesLeaveNothingBehind() throws Exception {
        List<Example> examples = List.of(
                new Example("cdc-to-kudu"),
                new Example("enrich"),
                new Example("route"),
                new Example("word-count"),
                new Example("sql"));
        String unwritable =
                Files.createFile(folder.resolve("a-file")).resolve("letters").toString();
        List<ServerProcess> servers =
                Lists.asList(flink.jobManager(), flink.taskManagers().toArray(ServerProcess[]::new));

        for (int cycle = 0; cycle < 20; cycle++) {
            Example example = examples.get(cycle % examples.size());
            if (cycle / examples.size() % 2 == 1 && cycle % examples.size() < 2) {
                String job = example.submit(
                        List.of(),
                        "--job.parallelism=2",
                        "--dead-letters.folder=" + unwritable,
                        "--flink.restart-strategy.type=none");
                Await.until("the job has failed", () -> flink.stateOf(job).equals("FAILED"));
            } else {
                String job = example.submit(List.of(), "--job.parallelism=2");
                example.pass("cycle" + cycle + "x", job);
                flink.cancel(job);
            }
        }

        // Flink frees an ended job's classes only after some seconds.
        Stopwatch waited = Stopwatch.createStarted();
        List<List<String>> left;
        do {
            left = servers.stream().map(this::leftIn).toList();
        } while (!left.stream().allMatch(List::isEmpty) && waited.elapsed().compareTo(PATIENCE) < 0);
        assertThat(left)
                .as(flink.jobManager()::log)
                .allSatisfy(each -> assertThat(each).isEmpty());
    }

    /** Returns the class loaders of jobs, the threads that they start, and the sockets to Kudu and Kafka. */
    private List<String> leftIn(ServerProcess server) {
        server.jcmd("GC.run");
        Stream<String> loaders = server.jcmd("VM.classloader_stats")
                .lines()
                .filter(line -> line.contains("ChildFirstClassLoader"))
                .skip(LOADERS_IN_JDK_CACHES);
        Stream<String> threads = server.jcmd("Thread.print")
                .lines()
                .filter(line -> line.matches("(?i)\"[^\"]*(sluice|kudu|kafka|hashed wheel|fetcher|\\bsource).*"));
        return Stream.of(loaders, threads, socketsOf(server))
                .flatMap(each -> each)
                .toList();
    }

    private Stream<String> socketsOf(ServerProcess server) {
        Set<String> ports = Stream.concat(Stream.of(kudu.master(), kafka.broker()), kudu.tabletServers().stream())
                .map(peer -> ":%04X".formatted(peer.port()))
                .collect(Collectors.toSet());
        Path process = Path.of("/proc", Long.toString(server.pid()));
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            Set<String> held = descriptors.map(ClusterTest::targetOf).collect(Collectors.toSet());
            return Stream.concat(
                            Files.readAllLines(process.resolve("net/tcp")).stream(),
                            Files.exists(process.resolve("net/tcp6"))
                                    ? Files.readAllLines(process.resolve("net/tcp6")).stream()
                                    : Stream.empty())
                    .map(Splitter.on(' ').omitEmptyStrings()::splitToList)
                    .filter(socket -> held.contains("socket:[" + socket.get(9) + "]")
                            && ports.stream().anyMatch(socket.get(2)::endsWith))
                    .map(socket -> "socket to " + socket.get(2));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String targetOf(Path descriptor) {
        try {
            return Files.readSymbolicLink(descriptor).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}
