package dev.sluice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import com.google.gson.JsonParser;
import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.cli.job.Checkup;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the person who runs a job does, on real servers. */
@ExtendWith(Servers.class)
@Tag("slow")
class OperatingTest extends CommandTestBase {
    private final TestKudu kudu;
    private final TestKafka kafka;
    private final String name;

    OperatingTest(TestKudu kudu, TestKafka kafka) {
        this.kudu = kudu;
        this.kafka = kafka;
        name = kafka.newTopic("items", 1);
        KuduCluster.at(kudu.masters())
                .createIfAbsent(
                        NewTable.of(TableSchema.parse(name, "id:int64:key,name:string:required,price:decimal(9,2)"))
                                .hashPartitions(2));
    }

    private String properties(String... more) throws IOException {
        return file(
                "kafka.servers=%s\nkudu.masters=%s\nkafka.topic=%3$s\nkafka.group=%3$s\nkudu.table=%3$s\njob.state-folder=%4$s\n"
                                .formatted(kafka.servers(), kudu.masters(), name, folder.resolve("state"))
                        + String.join("\n", more));
    }

    @Test
    void checkReportsEveryProblemAtOnce() throws IOException {
        assertThat(run(
                        "check",
                        "enrich",
                        properties(
                                "kafka.topik=x",
                                "kudu.retry-for=5",
                                "dead-letters.topic=absent",
                                "enrich.table=nowhere",
                                "enrich.key=id",
                                "enrich.event-columns=id,nam",
                                "enrich.columns=cost")))
                .isEqualTo(2);

        assertThat(err.toString())
                .contains(
                        "6 problems",
                        "did you mean 'kafka.topic'",
                        "kudu.retry-for=5",
                        "no topic 'absent'",
                        "no table 'nowhere'",
                        "no column 'nam'",
                        "no column 'cost'");
    }

    @Test
    void checkWritesNothing() throws Exception {
        String script = file(
                "CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'kudu', 'masters' = '${kudu.masters}', 'table-name' = '%s_new', 'replicas' = '1');\nINSERT INTO t VALUES (1);\nSELECT x FROM t;\nSELECT y FROM t;"
                        .formatted(name));

        assertThat(run("check", "cdc-to-kudu", properties())).isZero();
        assertThat(run(
                        "check",
                        "route",
                        "--kafka.servers=" + kafka.servers(),
                        "--kudu.masters=" + kudu.masters(),
                        "--kafka.topic=" + name,
                        "--route.otherwise=" + name + "_new",
                        "--output.create-topics=true"))
                .isZero();
        assertThat(run("check", "sql", "--script=" + script, "--kudu.masters=" + kudu.masters()))
                .isEqualTo(1);

        assertThat(err.toString())
                .contains("line 3: Column 'x'", "line 4: Column 'y'")
                .doesNotContain("line 2");
        assertThat(kafka.admin().listTopics().names().get()).doesNotContain(name + "_new");
        assertThat(kudu.client().tableExists(name + "_new")).isFalse();
    }

    @Test
    void aCheckOfAScriptListsTheLinesThatItCannotCheck() throws IOException {
        Path script = Files.writeString(folder.resolve("later.sql"), """
                CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED) WITH ('connector' = 'kudu', 'kudu.master' = '${kudu.masters}', 'kudu.table' = '%s_later', 'hash-columns' = 'id');
                INSERT INTO t VALUES (1);
                SELECT * FROM t;
                DROP TABLE t;
                INSERT INTO nosuch VALUES (1);
                """.formatted(name));

        assertThat(run("check", "sql", "--script=" + script, "--kudu.masters=" + kudu.masters()))
                .as(err::toString)
                .isZero();

        assertThat(out.toString())
                .contains("line 3, which reads a table that an earlier insert would create", "line 4 and all after it")
                .doesNotContain("line 2", "can run");
    }

    @ParameterizedTest
    @CsvSource({
        "cdc-to-kudu, dead-letters.topic",
        "enrich, dead-letters.topic",
        "route, dead-letters.topic",
        "route, route.otherwise",
        "word-count, output.topic"
    })
    void aJobMayNotWriteATopicThatItReads(String job, String output) {
        assertThat(run(
                        "check",
                        job,
                        "--kafka.servers=" + kafka.servers(),
                        "--kudu.masters=" + kudu.masters(),
                        "--kafka.topic=" + name,
                        "--" + output + "=" + name))
                .isEqualTo(2);
        assertThat(err.toString()).contains("reads topic '" + name + "' and would write to it");
    }

    @ParameterizedTest
    @CsvSource({"feed, true", "feed/, true", "feed/a/letters, true", "feed/_letters, false", "feed-letters, false"})
    void aJobMayNotReadItsOwnDeadLetterFolder(String letters, boolean refused) throws IOException {
        assertThat(run(
                        "check",
                        "cdc-to-kudu",
                        "--kudu.masters=" + kudu.masters(),
                        "--kudu.table=" + name,
                        "--files.path=" + Files.createDirectory(folder.resolve("feed")),
                        "--dead-letters.folder=" + folder + "/" + letters))
                .isEqualTo(refused ? 2 : 0);
        assertThat(err.toString().contains("would read its own letters")).isEqualTo(refused);
    }

    @Test
    void aPropertiesFileWithTheOlderNamesWorks() throws IOException {
        kafka.send(name, "I,1,bolt,0.25");
        String older = file(
                "kafka.ips=%s\nkakfa.group.name=%2$s\nkakfa.topic.name=%2$s\nkudu.table.name=%2$s\nkudu.table.keynums=1\nkudu.masters=%3$s\ncdc.delimiter=,"
                        .formatted(kafka.servers(), name, kudu.masters()));

        assertThat(run("run", "cdc-to-kudu", older, "--kafka.stop-at-end=true", "--job.state-folder=" + folder))
                .isZero();
        assertThat(kudu.rows(name)).containsExactly(List.of(1L, "bolt", new BigDecimal("0.25")));

        assertThat(run("run", "cdc-to-kudu", older, "--kudu.table.keynums=2")).isEqualTo(1);
        assertThat(err.toString()).contains("keynums is 2, but the key of table '" + name + "' is [id]");
    }

    @Test
    void aRunShowsItsProgressStopsOnASignalAndResumes() throws Exception {
        kafka.send(name, "I|5|new|9", "not a change");
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String settings = properties("kudu.version-column=price", "dead-letters.folder=" + folder.resolve("letters"));
        Path shown = folder.resolve("shown");
        Process first = RunTestBase.start(shown, "run", "cdc-to-kudu", settings, "--job.web-ui-port=" + port);
        try {
            Await.until(
                    "the status shows the row",
                    () -> Files.readString(shown)
                            .matches("(?s).*1 written, \\d+/s, lag 0 messages, 1 dead letter, 0 restarts.*"));
            String job = JsonParser.parseString(fetch(port, "/jobs"))
                    .getAsJsonObject()
                    .getAsJsonArray("jobs")
                    .get(0)
                    .getAsJsonObject()
                    .get("id")
                    .getAsString();
            assertThat(fetch(port, "/")).contains("Apache Flink Web Dashboard");
            assertThat(fetch(port, "/jobs/" + job)).contains("Parse changes", "Kudu: Writer");

            assertThat(run("run", "cdc-to-kudu", settings)).isEqualTo(1);
            assertThat(err.toString()).contains("is running already");

            first.destroy();
            assertThat(first.waitFor()).isZero();
        } finally {
            first.destroyForcibly();
        }

        assertThat(run("run", "cdc-to-kudu", settings, "--kafka.stop-at-end=true"))
                .isEqualTo(2);
        assertThat(err.toString()).contains("saved with [kafka.stop-at-end=false]");

        // Only the saved versions can tell that the first of these is old.
        kafka.send(name, "U|5|older|8", "I|6|next|1");
        CompletableFuture<Boolean> stop = new CompletableFuture<>();
        Job job = new CdcToKuduProgram();
        Settings again = Settings.load(job.settings(), Path.of(settings), new Properties(), Map.of(), List.of());
        FutureTask<Boolean> second = new FutureTask<>(() -> {
            try (SavedState state = new SavedState(job, again, Checkup.of(job, again))) {
                new LocalRun(job, again, state, new PrintWriter(err)).until(job, stop);
            }
            return true;
        });
        new Thread(second).start();
        Await.until("the next row has landed", () -> kudu.rows(name).size() == 2);
        stop.complete(true);
        second.get();

        assertThat(err.toString()).contains("Resuming", "0 dead letters", "Stopped");
        assertThat(kudu.rows(name)).map(row -> row.get(1)).containsExactlyInAnyOrder("new", "next");
    }

    private static String fetch(int port, String path) throws IOException {
        try (InputStream page =
                URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
            return new String(page.readAllBytes(), UTF_8);
        }
    }

    @Test
    void deadLettersAreListedAndReplayedAfterAFix() throws Exception {
        kafka.send(name, "I|1|" + "x".repeat(70_000) + "|1", "U|1|second|1,50", "I|2|nut|2,50", "D|3");
        String settings = properties("dead-letters.topic=" + kafka.newTopic("letters", 1), "kafka.stop-at-end=true");
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
        assertThat(err.toString()).contains("sluice dead-letters list cdc-to-kudu");

        assertThat(run("dead-letters", "list", "cdc-to-kudu", settings)).isZero();
        assertThat(out.toString()).contains("kudu-sink", "offset 2, line 1: column 'price'", "'I|2|nut|2,50'");
        assertThat(run("dead-letters", "replay", "cdc-to-kudu", settings)).isEqualTo(1);
        assertThat(out.toString())
                .contains("Still bad: topic " + name + ", partition 0, offset 1, line 1: column 'price'");

        out.getBuffer().setLength(0);
        run("dead-letters", "list", "cdc-to-kudu", settings, "--json");
        Path corrected = Files.createDirectory(folder.resolve("corrected"));
        Files.writeString(corrected.resolve("letters.jsonl"), out.toString().replaceAll("x{100,}", "first"));
        String[] replay = {
            "dead-letters",
            "replay",
            "cdc-to-kudu",
            settings,
            "--cdc.pattern.price=0.00@de",
            "--dead-letters.folder=" + corrected
        };
        assertThat(run(replay)).isZero();
        assertThat(out.toString()).contains("3 changes to write", "add --yes");
        assertThat(kudu.rows(name)).isEmpty();

        assertThat(run(ObjectArrays.concat(replay, "--yes"))).isZero();
        assertThat(kudu.rows(name))
                .containsExactlyInAnyOrder(
                        List.of(1L, "second", new BigDecimal("1.50")), List.of(2L, "nut", new BigDecimal("2.50")));
    }

    @Test
    void anOldImageIsReplayedOnlyWithItsUpdate() throws Exception {
        kafka.send(name, "I|1|bolt|1", "B|1|bolt|1\nU|1|bolt|two");
        Path letters = folder.resolve("letters");
        String settings = properties("cdc.codes.before=B", "dead-letters.folder=" + letters, "kafka.stop-at-end=true");
        assertThat(run("run", "cdc-to-kudu", settings)).isZero();
        run("dead-letters", "list", "cdc-to-kudu", settings, "--json");
        List<String> both = out.toString().lines().toList();
        Path copy = Files.createDirectory(folder.resolve("copy")).resolve("letters.jsonl");
        String[] replay = {
            "dead-letters", "replay", "cdc-to-kudu", settings, "--yes", "--dead-letters.folder=" + copy.getParent()
        };

        Files.write(
                copy, both.stream().filter(letter -> !letter.contains("two")).toList());
        assertThat(run(replay)).isEqualTo(1);
        assertThat(out.toString()).contains("line 1: this old image has no readable update");

        Files.write(
                copy, both.stream().map(letter -> letter.replace("two", "2")).toList());
        assertThat(run(replay)).isZero();
        assertThat(out.toString()).contains("1 change written");
        assertThat(kudu.rows(name)).containsExactly(List.of(1L, "bolt", new BigDecimal("2.00")));
    }

    @Test
    void theExampleScriptsRun() throws Exception {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            for (String script : List.of("send", "replicate", "read", "enrich")) {
                String own = Files.readString(Path.of("../examples/sql", script + ".sql"))
                        .replaceAll("\\bitems\\b", name)
                        .replace("priced_orders", name + "_priced")
                        .replace("'format'", "'scan.bounded.mode' = 'latest-offset', 'format'");
                assertThat(run(
                                "run",
                                "sql",
                                "--script=" + file(own),
                                "--job.state-folder=" + folder,
                                "--var.topic=" + name,
                                "--var.line=I|1|bolt|0.25",
                                "--kudu.masters=" + kudu.masters(),
                                "--kafka.servers=" + kafka.servers()))
                        .as(err::toString)
                        .isZero();
            }
        } finally {
            System.setOut(console);
        }

        assertThat(printed.toString(UTF_8))
                .containsPattern("\\| +1 \\| +bolt \\| +0.25 \\|")
                .containsPattern(" 11 \\| +bolt ")
                .contains("20 rows in set");
    }
}
