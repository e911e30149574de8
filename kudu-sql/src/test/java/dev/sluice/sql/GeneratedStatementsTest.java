package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.local.LoopbackFlink;
import dev.sluice.sql.Scenario.Restore;
import dev.sluice.sql.Shop.Edit;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKafka;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient.JobFinalizationBehavior;
import org.apache.flink.table.api.ValidationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kudu.client.Delete;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.SessionConfiguration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs generated statements over generated histories. Each must leave the table that its {@link Scenario} works out, or be refused
 * before it starts. {@code -Dsluice.sql.runs=300 -Dsluice.sql.seed=1000} runs more, with the seeds that follow that one.
 */
@Tag(LocalFlink.EVERY_FLINK)
@Tag("slow")
class GeneratedStatementsTest extends SqlTestBase {
    private static final int SLOTS = 6;
    /** Tables by their columns. Creating one takes longer than emptying it. */
    private static final Map<String, String> TABLES = new HashMap<>();

    private static MiniCluster flink;
    private static TestKafka kafka;
    private static KafkaProducer<String, String> producer;

    @TempDir
    Path savepoints;

    private final Map<String, String> topics = new HashMap<>();
    private final Map<TopicPartition, Long> endsOfEdits = new HashMap<>();
    private Scenario scenario;
    private String table;
    private String shelves;

    /** A job, and the consumer group whose offsets show what its checkpoints cover. */
    private record Run(JobClient job, String group) {}

    @BeforeAll
    static void startFlink(TestKafka shared) throws Exception {
        kafka = shared;
        producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", kafka.servers(), "max.in.flight.requests.per.connection", 1),
                new StringSerializer(),
                new StringSerializer());
        Configuration config = LoopbackFlink.configuration();
        config.setString("rest.bind-port", "0");
        flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config)
                .setNumSlotsPerTaskManager(SLOTS)
                .build());
        flink.start();
    }

    @AfterAll
    static void stopFlink() throws Exception {
        producer.close();
        flink.close();
    }

    @AfterEach
    void cancelJobs() throws Exception {
        for (var job : flink.listJobs().get()) {
            if (!job.getJobState().isTerminalState()) {
                LocalFlink.cancel(clientOf(job.getJobId()));
            }
        }
    }

    static LongStream seeds() {
        long first = Long.getLong("sluice.sql.seed", 0);
        return LongStream.range(first, first + Integer.getInteger("sluice.sql.runs", QueryShape.values().length));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aStatementGivesTheModelsTableOrIsRefused(long seed) throws Exception {
        scenario = new Scenario(seed);
        System.out.println("Seed " + seed + ": " + scenario);
        createTables();

        Run run;
        try {
            run = start(scenario.parallelism);
        } catch (ValidationException refusal) {
            System.out.println("Refused: " + refusal.getMessage());
            assertThat(refusal.getMessage())
                    .as("seed %s: %s", seed, scenario)
                    .matches(message -> (!scenario.declaresKey && message.contains("add PRIMARY KEY (`k`)"))
                            || (scenario.startsMidway && message.contains("drops the delete of such a row")));
            return;
        }
        applyHistory(run);

        List<List<Object>> rows = kudu.rows(table);
        assertThat(rows)
                .as("seed %s: %s", seed, scenario)
                .containsExactlyInAnyOrderElementsOf(scenario.expectedRows(rows));
    }

    private void createTables() throws Exception {
        table = tableWith(scenario.kuduColumns(), scenario.loadedRows().values().stream());
        shelves = tableWith(
                "cat:int32:key,shelf:string",
                QueryShape.SHELVES.entrySet().stream().map(each -> row(each.getKey(), each.getValue())));
    }

    private String tableWith(String columns, Stream<List<Object>> rows) throws Exception {
        String name = TABLES.computeIfAbsent(columns, this::table);
        KuduTable opened = kudu.client().openTable(name);
        KuduSession session = kudu.client().newSession();
        session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
        for (List<Object> old : kudu.rows(name)) {
            Delete delete = opened.newDelete();
            delete.getRow().addObject(0, old.get(0));
            session.apply(delete);
        }
        session.close();
        kudu.upsert(name, rows);
        return name;
    }

    private void applyHistory(Run first) throws Exception {
        Iterator<List<Edit>> rounds = scenario.rounds.iterator();
        apply(rounds.next(), first);
        apply(rounds.next(), first);
        Run run = first;
        String folder = savepoints.toUri().toString();
        if (scenario.restore != Restore.NONE) {
            if (scenario.restore == Restore.STOP) {
                first.job()
                        .stopWithSavepoint(false, folder, SavepointFormatType.CANONICAL)
                        .get();
            } else {
                first.job()
                        .triggerSavepoint(folder, SavepointFormatType.CANONICAL)
                        .get();
                apply(rounds.next(), first);
                LocalFlink.cancel(first.job());
            }
            run = start(scenario.parallelismAfterRestore, LocalFlink.restoreFromLatestIn(savepoints));
            apply(List.of(), run);
        }
        while (rounds.hasNext()) {
            apply(rounds.next(), run);
        }
        // An unaligned checkpoint may hold rows that Kudu does not have yet. A savepoint is always aligned.
        run.job().triggerSavepoint(folder, SavepointFormatType.CANONICAL).get();
    }

    private void apply(List<Edit> edits, Run run) throws Exception {
        List<Future<RecordMetadata>> sent = edits.stream()
                .map(edit -> producer.send(new ProducerRecord<>(
                        topics.get(edit.table()), String.valueOf(edit.key()), scenario.feed.messageOf(edit))))
                .toList();
        for (Future<RecordMetadata> each : sent) {
            RecordMetadata place = each.get();
            endsOfEdits.put(new TopicPartition(place.topic(), place.partition()), place.offset() + 1);
        }
        LocalFlink.awaitWhileRunning(run.job(), "a checkpoint covers every change", () -> checkpointCoversEdits(run));
    }

    private boolean checkpointCoversEdits(Run run) throws Exception {
        // Flink declines a checkpoint until every task runs.
        if (flink.triggerCheckpoint(run.job().getJobID())
                        .handle((path, declined) -> declined)
                        .get()
                != null) {
            return false;
        }
        // The source commits offsets only between polls. A tombstone ends a poll, and both formats pass over it.
        for (TopicPartition partition : endsOfEdits.keySet()) {
            var unused = producer.send(new ProducerRecord<>(partition.topic(), partition.partition(), "", null));
        }
        producer.flush();
        Map<TopicPartition, OffsetAndMetadata> committed = kafka.admin()
                .listConsumerGroupOffsets(run.group())
                .partitionsToOffsetAndMetadata()
                .get();
        return endsOfEdits.entrySet().stream()
                .allMatch(end -> committed.get(end.getKey()) != null
                        && committed.get(end.getKey()).offset() >= end.getValue());
    }

    private Run start(int parallelism, String... settings) throws Exception {
        session(parallelism, settings);
        sql.getConfig()
                .set("execution.target", "remote")
                .set("rest.port", String.valueOf(flink.getRestAddress().get().getPort()))
                .set("execution.checkpointing.interval", "1 h")
                // The shelves never change.
                .set("table.optimizer.non-deterministic-update.strategy", "IGNORE")
                .set("execution.checkpointing.unaligned.enabled", String.valueOf(scenario.unaligned));
        String group = Names.unique("generated");
        declareFeed(
                "items",
                "id",
                "id INT NOT NULL, seen AS PROCTIME(), cat INT, place BIGINT METADATA FROM 'offset' VIRTUAL, qty INT, name STRING",
                group);
        run("CREATE VIEW items AS SELECT * FROM items_feed" + (scenario.readsMetadata ? " WHERE place >= 0" : ""));
        if (scenario.query.readsLabels()) {
            declareFeed("cats", "cat", "cat INT NOT NULL, label STRING", group);
            run("CREATE VIEW cats AS SELECT * FROM cats_feed");
        }
        declare("shelves", "cat INT, shelf STRING", shelves, "'lookup.cache' = '%s'".formatted(scenario.lookupCache));
        declare("t", scenario.sinkColumns(), table);
        JobClient job = sql.executeSql(scenario.insertInto(scenario.usesCatalog ? "k.db." + table : "t"))
                .getJobClient()
                .orElseThrow();
        return new Run(clientOf(job.getJobID()), group);
    }

    private void declareFeed(String name, String key, String columns, String group) throws Exception {
        run(
                "CREATE TABLE %s_feed (%s%s, 'connector' = 'kafka', 'topic' = '%s', 'properties.bootstrap.servers' = '%s', 'properties.group.id' = '%s', 'properties.fetch.max.wait.ms' = '100', 'scan.startup.mode' = 'earliest-offset')"
                        .formatted(
                                name,
                                columns,
                                scenario.feed.declare(key),
                                topics.computeIfAbsent(name, prefix -> kafka.newTopic(prefix, 2)),
                                kafka.servers(),
                                group));
    }

    /** The client that the submission returns opens a connection for each call. */
    private static JobClient clientOf(JobID job) {
        return new MiniClusterJobClient(
                job, flink, GeneratedStatementsTest.class.getClassLoader(), JobFinalizationBehavior.NOTHING);
    }
}
