package dev.sluice.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.sluice.cli.job.ConsumerGroup;
import dev.sluice.cli.job.Job;
import dev.sluice.cli.job.KuduJob;
import dev.sluice.cli.job.Program;
import dev.sluice.cli.job.Settings;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.dimension.Placement;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestOutput;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple4;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Restores savepoints that earlier releases wrote, which must never be written again. A test whose savepoint is absent, as that
 * of a new format is, writes it and fails, so that it gets committed.
 */
@ExtendWith(Servers.class)
class StoredSavepointsTest {
    private static final Path FIXTURES = Path.of("src/test/resources/savepoints");
    private static final TableSchema ITEMS =
            TableSchema.parse("stored_items", "id:int64:key,name:string,version:int32");
    private static final TableSchema USERS =
            TableSchema.parse("stored_users", "user_id:string:key,user_name:string,user_level:string");
    private static final TableSchema EVENTS = TableSchema.parse(
            "stored_events",
            "user_id:string:key,event_time:timestamp:key,event_content:string,user_name:string,user_level:string");

    private final TestKudu kudu;
    private final TestKafka kafka;
    private final KuduCluster cluster;

    StoredSavepointsTest(TestKudu kudu, TestKafka kafka) {
        this.kudu = kudu;
        this.kafka = kafka;
        cluster = KuduCluster.at(kudu.masters());
    }

    private void emptied(TableSchema table) throws KuduException {
        if (kudu.client().tableExists(table.table())) {
            kudu.client().deleteTable(table.table());
        }
        cluster.createIfAbsent(NewTable.of(table).hashPartitions(2));
    }

    /** Returns the setting that restores a savepoint. */
    private static String restoring(String name, Callable<JobClient> writer) throws Exception {
        Path metadata = FIXTURES.resolve(name).resolve("_metadata");
        if (!Files.exists(metadata)) {
            JobClient job = writer.call();
            Path written = Path.of(
                    URI.create(job.stopWithSavepoint(false, "file:///tmp/savepoints", SavepointFormatType.CANONICAL)
                            .get()));
            Files.createDirectories(metadata.getParent());
            Files.move(written.resolve("_metadata"), metadata);
            throw new AssertionError("Wrote " + metadata + "; commit it");
        }
        return LocalFlink.restoreFromLatestIn(metadata.getParent());
    }

    private static JobClient runUntil(StreamExecutionEnvironment env, Callable<Boolean> done) throws Exception {
        JobClient job = env.executeAsync();
        LocalFlink.awaitWhileRunning(job, "the job has done its work", done);
        return job;
    }

    @Test
    void theSinksVersions() throws Exception {
        emptied(ITEMS);
        TestInput<Change> input = new TestInput<Change>().add(item(1, "new", 5));
        Function<String, StreamExecutionEnvironment> job = setting -> {
            StreamExecutionEnvironment env = LocalFlink.environment(setting.isEmpty() ? 1 : 2, setting);
            input.in(env, SluiceTypes.changes(ITEMS))
                    .sinkTo(KuduSink.forChanges(cluster)
                            .versionColumn("version", Duration.ofDays(36_500))
                            .build())
                    .uid("sink");
            return env;
        };
        String restore = restoring(
                "sink-versions-1",
                () -> runUntil(job.apply(""), () -> !kudu.rows(ITEMS.table()).isEmpty()));

        input.add(item(1, "older", 4), item(2, "first", 1)).end();
        job.apply(restore).execute();

        assertThat(kudu.rows(ITEMS.table())).containsExactly(List.of(2L, "first", 1));
    }

    @Test
    void aBroadcastDimension() throws Exception {
        emptied(USERS);
        TestInput<String> input = new TestInput<String>().add("u1");
        TestOutput<String> names = new TestOutput<>();
        BiFunction<KuduCluster, String, StreamExecutionEnvironment> job = (at, setting) -> {
            StreamExecutionEnvironment env = LocalFlink.environment(setting.isEmpty() ? 1 : 2, setting);
            KuduDimension users = KuduDimension.of(at, USERS.table())
                    .placement(Placement.BROADCAST)
                    .maxAge(Duration.ofDays(36_500))
                    .build();
            names.from(users.innerJoin(input.in(env, Types.STRING), id -> id, (id, user) -> user.getString("user_name"))
                    .returns(Types.STRING));
            return env;
        };
        String restore = restoring("broadcast-dimension-1", () -> {
            kudu.upsert(USERS.table(), Stream.of(List.of("u1", "Ada", "gold"), List.of("u2", "Lin", "gold")));
            return runUntil(job.apply(cluster, ""), () -> !names.records().isEmpty());
        });

        input.add("u2");
        kudu.master().pause();
        try {
            LocalFlink.cancel(
                    runUntil(job.apply(cluster, restore), () -> !names.records().isEmpty()));
        } finally {
            kudu.master().resume();
        }

        assertThat(names.records()).containsExactly("Lin");
    }

    @Test
    void recordsInAUsersOwnState() throws Exception {
        Change change = new Change(
                dev.sluice.core.Operation.UPDATE,
                PackedRow.of(ITEMS, 7, "螺丝", null),
                Origin.kafka("items", 1, 2).atLine(3));
        DeadLetter letter = new DeadLetter("cdc-parser", "a reason", change.origin(), new byte[] {-1}, Instant.EPOCH);
        Tuple4<Change, PackedRow, Message, DeadLetter> records =
                Tuple4.of(change, change.row(), Message.of("I|7"), letter);
        TypeInformation<Tuple4<Change, PackedRow, Message, DeadLetter>> type = Types.TUPLE(
                SluiceTypes.changes(ITEMS), SluiceTypes.rows(), SluiceTypes.messages(), SluiceTypes.deadLetters());
        TestInput<Tuple4<Change, PackedRow, Message, DeadLetter>> input =
                new TestInput<Tuple4<Change, PackedRow, Message, DeadLetter>>().add(records);
        TestOutput<Tuple4<Change, PackedRow, Message, DeadLetter>> firsts = new TestOutput<>();
        Function<String, StreamExecutionEnvironment> job = setting -> {
            StreamExecutionEnvironment env = LocalFlink.environment(1, setting);
            firsts.from(input.in(env, type)
                    .keyBy(each -> 0, Types.INT)
                    .reduce((first, later) -> first)
                    .uid("first"));
            return env;
        };
        String restore = restoring(
                "records-1",
                () -> runUntil(job.apply(""), () -> !firsts.records().isEmpty()));

        input.add(Tuple4.of(item(0, "", 0), item(0, "", 0).row(), Message.of(""), letter))
                .end();
        job.apply(restore).execute();

        assertThat(firsts.records()).singleElement().usingRecursiveComparison().isEqualTo(records);
    }

    /** Each savepoint is from after the first line, so a job that finds its state goes on with the second. */
    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "cdc-to-kudu; I|1|a|1; I|2|b|1; kudu.table=stored_items kudu.version-column=version; [[2, b, 1]]",
                "enrich; u1,2024-03-01,a; u1,2024-03-02,b; kudu.table=stored_events enrich.table=stored_users; [[u1, 2024-03-02T00:00:00Z, b, unknown, unknown]]",
                "route; first; second; route.otherwise=stored_routed; [second]",
                "word-count; old; new; output.topic=stored_counts word-count.window=1min; [old:1]"
            })
    void anExampleJob(String name, String first, String second, String own, String expected) throws Exception {
        Job job = (Job) Program.all().stream()
                .filter(each -> each.name().equals(name))
                .findFirst()
                .orElseThrow();
        String topic = "stored_" + name;
        String output = Splitter.on('=')
                .splitToList(Splitter.on(' ').splitToList(own).get(0))
                .get(1);
        boolean toKudu = job instanceof KuduJob;
        for (TableSchema table :
                toKudu ? List.of(name.equals("enrich") ? EVENTS : ITEMS, USERS) : List.<TableSchema>of()) {
            emptied(table);
        }
        kafka.admin()
                .createTopics(List.of(new NewTopic(topic, 1, (short) 1)))
                .all()
                .get();
        kafka.send(topic, first);
        List<String> settings = Lists.newArrayList(Splitter.on(' ')
                .split(own
                        + " kafka.servers=%s kafka.topic=%s job.parallelism=1 job.checkpoint-interval=200ms "
                                .formatted(kafka.servers(), topic)
                        + (toKudu ? "kudu.masters=" + kudu.masters() : "output.create-topics=true")));
        Supplier<Settings> given = () -> Settings.of(job.settings(), settings.toArray(String[]::new));
        Callable<JobClient> start = () -> job.start(given.get());
        settings.add("flink."
                + restoring(name + "-1", () -> {
                    JobClient writing = start.call();
                    LocalFlink.awaitWhileRunning(
                            writing,
                            "the line is read",
                            () -> kafka.committed(ConsumerGroup.inUse(job, given.get())
                                            .orElseThrow())
                                    == 1);
                    return writing;
                }));
        // No new window ends during the test, so only the stored one can give a count.
        settings.replaceAll(setting -> setting.replace("1min", "1000d"));
        kafka.send(topic, second);
        Supplier<List<?>> results = () -> toKudu
                ? kudu.rows(output)
                : kafka.read(output).stream().map(ConsumerRecord::value).toList();

        JobClient restored = start.call();
        LocalFlink.awaitWhileRunning(
                restored, "the job has written", () -> !results.get().isEmpty());
        LocalFlink.cancel(restored);

        assertThat(results.get()).hasToString(expected);
    }

    private static Change item(long id, String name, int version) {
        return Change.upsert(PackedRow.of(ITEMS, id, name, version));
    }
}
