package dev.sluice.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.acceptance.ManualContext.Enriched;
import dev.sluice.acceptance.ManualContext.Event;
import dev.sluice.acceptance.ManualContext.Order;
import dev.sluice.acceptance.ManualContext.User;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.router.KafkaRouter;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestOutput;
import java.lang.reflect.Method;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.JobListener;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each block of Java in the README and the manual, and checks what it does. The blocks name their tables, so the servers are this test's own. */
class ManualExamplesTest {
    private static final List<Object> BOLT = List.of(7L, "bolt", new BigDecimal("0.30"));

    private static TestKudu kudu;
    private static TestKafka kafka;
    private static KuduCluster cluster;
    private static Map<String, Class<?>> classes;

    private ManualContext example;

    @BeforeAll
    static void compile(@TempDir Path folder) throws Exception {
        kudu = TestKudu.start(1);
        kafka = TestKafka.start();
        cluster = KuduCluster.at(kudu.masters());
        kafka.createTopics(Stream.of(
                        "items",
                        "configured",
                        "dead-items",
                        "error_topic",
                        "info_topic",
                        "default_topic",
                        "orders-acme")
                .map(name -> new NewTopic(name, 1, (short) 1))
                .toList());
        kafka.send("items", "I|7|bolt|0.25", "I|8|nut|0.10", "D|8", "U|7|bolt|0.30");
        cluster.createIfAbsent(NewTable.of(ManualContext.ITEMS));
        emptied("users", "id:string:key,name:string,level:int32");
        kudu.upsert("users", Stream.of(List.of("u1", "Ada", 2), List.of("u2", "Lin", 1)));

        String page = Files.readString(Project.ROOT.resolve("docs/settings.md"));
        Path properties = Files.writeString(
                folder.resolve("job.properties"),
                page.replaceFirst("(?s).*?```properties\\n(.*?)```.*", "$1")
                                .replace("broker:9092", kafka.servers())
                                .replace("master-1:7051", kudu.masters())
                                .replace("topic=items", "topic=configured")
                        + "kafka.stop-at-end=true");
        classes = ManualBlock.compile(
                ManualBlock.all(),
                Map.of(
                        "\"broker:9092\"", '"' + kafka.servers() + '"',
                        "\"master-1:7051\"", '"' + kudu.masters() + '"',
                        "\"master-1:7051,master-2:7051\"", '"' + kudu.masters() + '"',
                        "\"job.properties\"", "\"" + properties + '"',
                        "\"my-group\"", "Names.unique(\"group\")",
                        "StreamExecutionEnvironment.getExecutionEnvironment()", "this.env"),
                folder);
    }

    @AfterAll
    static void stopServers() {
        try (TestKafka unused = kafka) {
            kudu.close();
        }
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.acceptance.ManualBlock#all")
    void aBlockDoesWhatItsPageSays(ManualBlock block) throws Exception {
        example = create(classes.get(block.name()));
        example.kudu = cluster;
        switch (block.name()) {
            case "README_1" -> theMainJob();
            case "settings_1" -> aConfiguredJob();
            case "settings_2" -> renamedOptions();
            case "jobs_1" -> theKafkaSource();
            case "cdc_parser_1" -> aParser();
            case "cdc_parser_2" -> settingsForOneTable();
            case "cdc_parser_3" -> noDeletes();
            case "extending_1" -> priceCheck();
            case "extending_2" -> rowsAndChanges();
            case "kudu_sink_1" -> eachInputOfTheSink();
            case "kudu_sink_2" -> aNewTable();
            case "kudu_sink_3" -> softDeletes();
            case "kudu_dimension_cache_1" -> joins();
            case "kudu_dimension_cache_2" -> aDimensionInAFunction();
            case "kudu_source_1" -> aScan();
            case "kudu_sql_1" -> rowData();
            case "kafka_router_sink_1" -> rules();
            case "kafka_router_sink_2" -> byTenant();
            case "testkit_1" -> aUsersTest();
            default -> throw new AssertionError("Nothing runs this block:\n" + block.code());
        }
    }

    private void theMainJob() throws Exception {
        emptied("items", "id:int64:key,name:string,price:decimal(9,2)");
        CompletableFuture<JobClient> submitted = new CompletableFuture<>();
        example.env.registerJobListener(new JobListener() {
            @Override
            public void onJobSubmitted(JobClient job, Throwable failure) {
                submitted.complete(job);
            }

            @Override
            public void onJobExecuted(JobExecutionResult result, Throwable failure) {}
        });
        // The job never ends by itself, and the block waits for it.
        FutureTask<Boolean> block = new FutureTask<>(() -> {
            example.run();
            return true;
        });
        new Thread(block).start();
        Await.until("the job is submitted", () -> block.isDone() ? block.get() : submitted.isDone());

        LocalFlink.awaitWhileRunning(
                submitted.get(), "the table is right", () -> kudu.rows("items").equals(List.of(BOLT)));
        LocalFlink.cancel(submitted.get());
    }

    private void aConfiguredJob() throws Exception {
        emptied("items", "id:int64:key,name:string,price:decimal(9,2)");
        kafka.send("configured", "U|7|bolt|0.30", "I|9|washer|cheap");
        runAndExecute();

        assertThat(kudu.rows("items")).containsExactly(BOLT);
        assertThat(values("dead-items")).containsExactly("I|9|washer|cheap");
    }

    private void renamedOptions() throws Exception {
        example.run();
        assertThat(example.declared).containsKey("users");

        example.settings.setString("users.refresh-interval", "soon");
        assertThatThrownBy(example::run).hasMessageContaining("Cannot use users.refresh-interval=soon");
    }

    private void theKafkaSource() throws Exception {
        example.run();
        assertThat(example.<DataStream<Message>>variable("messages").executeAndCollect(1))
                .map(Message::toString)
                .containsExactly("I|7|bolt|0.25");
    }

    private void aParser() throws Exception {
        example.run();
        assertThat(read(example.variable("parser"), "U|7|bolt|0.30"))
                .map(Change::row)
                .containsExactly(PackedRow.of(ManualContext.ITEMS, BOLT.toArray()));
    }

    private void settingsForOneTable() throws Exception {
        emptied("items", "id:int64:key,name:string,price:decimal(9,2)");
        example.run();

        assertThat(read(example.variable("parser"), "I|items|7|bolt")).hasSize(1);
        assertThatThrownBy(() -> read(example.variable("parser"), "I|users|u1|Ada"))
                .hasMessageContaining("table 'users' needs 5");
    }

    private void noDeletes() throws Exception {
        assertThat(read(itemParser().hooks(create(declaredClass())).build(), "I|7|bolt|0.25\nD|7"))
                .map(Change::operation)
                .containsExactly(Operation.INSERT);
    }

    private void priceCheck() throws Exception {
        CdcParser.Parsed parsed = itemParser()
                .hooks(create(declaredClass()))
                .build()
                .parseWithDeadLetters(messages("I|7|bolt|0.25\nI|8|nut|-1"));
        TestOutput<Change> changes = TestOutput.of(parsed.changes());
        TestOutput<DeadLetter> letters = TestOutput.of(parsed.deadLetters());
        example.env.execute();

        assertThat(changes.records()).map(change -> change.row().getLong("id")).containsExactly(7L);
        assertThat(letters.records()).map(DeadLetter::toString).containsExactly("line 2: the price is negative");
    }

    private void rowsAndChanges() throws Exception {
        example.run();

        assertThat(example.<String>variable("name")).isEqualTo("bolt");
        assertThat(Files.readString(Project.ROOT.resolve("docs/extending.md")))
                .contains("```json\n" + example.<String>variable("json") + "\n```");
    }

    private void eachInputOfTheSink() throws Exception {
        emptied("items", "id:int64:key,name:string,price:decimal(9,2)");
        emptied("visits", "id:int64:key");
        emptied("orders", "id:int64:key");
        emptied("words", "word:string:key");
        runAndExecute();

        assertThat(Stream.of("items", "visits", "orders", "words")
                        .map(table -> kudu.rows(table).size()))
                .containsExactly(1, 1, 1, 3);
    }

    private void aNewTable() throws Exception {
        dropped("orders");
        example.run();

        assertThat(cluster.createIfAbsent(example.variable("orders")).keyNames())
                .containsExactly("day", "id");
    }

    private void softDeletes() throws Exception {
        Class<?> writer = declaredClass();
        List<CdcParserBuilder> parsers = List.of(
                CdcParser.delimited("|").columns("id", "name"),
                CdcParser.delimited("|").optionalColumns(1));
        for (CdcParserBuilder parser : parsers) {
            emptied("marked", "id:int64:key,name:string,deleted:bool");
            parser.table("marked")
                    .schemas(cluster.schemas())
                    .build()
                    .parse(messages("I|1|kept\nI|2|gone\nD|2\nI|3|old\nD|3\nI|3|back\nI|4|blank\nD|4|"))
                    .sinkTo(KuduSink.forChanges(cluster)
                            .writer(setup -> create(writer, setup))
                            .build());
            example.env.execute();

            assertThat(kudu.rows("marked"))
                    .containsExactlyInAnyOrder(
                            List.of(1L, "kept", false),
                            List.of(2L, "gone", true),
                            List.of(3L, "back", false),
                            List.of(4L, "blank", true));
        }
    }

    private void joins() throws Exception {
        example.run();
        SingleOutputStreamOperator<Enriched> joined = example.variable("enriched");
        TestOutput<String> names = TestOutput.of(example.variable("names"));
        TestOutput<Enriched> enriched = TestOutput.of(joined);
        TestOutput<Event> unknown = TestOutput.of(joined.getSideOutput(example.unknownUsers));
        example.env.execute();

        assertThat(names.records()).containsExactly("Ada", "unknown");
        assertThat(enriched.records()).containsExactly(new Enriched(new Event("u1"), new User("Ada")));
        assertThat(unknown.records()).containsExactly(new Event("u9"));
    }

    private void aDimensionInAFunction() throws Exception {
        MapFunction<Event, String> names =
                create(declaredClass(), KuduDimension.of(cluster, "users").build());

        assertThat(example.events.map(names, Types.STRING).executeAndCollect(3)).containsExactly("Ada", "unknown");
    }

    private void aScan() throws Exception {
        example.run();

        assertThat(example.<DataStream<PackedRow>>variable("found").executeAndCollect(9))
                .map(row -> row.get("id"))
                .contains("u1")
                .doesNotContain("u2");
    }

    private void rowData() throws Exception {
        runAndExecute();

        assertThat(kudu.rows("users")).contains(Arrays.asList("u3", null, 3));
    }

    private void rules() throws Exception {
        runAndExecute();

        assertThat(Stream.of("error_topic", "info_topic", "default_topic").map(this::values))
                .containsExactly(List.of("error 1"), List.of("info 2"), List.of("other"));
    }

    private void byTenant() throws Exception {
        DataStream<Order> orders = itemParser()
                .build()
                .parse(messages("I|7|acme|0.25"))
                .map(change -> new Order(change.row().getString("name")));
        KafkaRouter.<Order>forType(kafka.servers(), order -> order.tenant().getBytes(UTF_8))
                .router(create(declaredClass()))
                .sinkTo(orders);
        example.env.execute();

        assertThat(values("orders-acme")).containsExactly("acme");
    }

    private void aUsersTest() throws Exception {
        Method test = declaredClass().getDeclaredMethod("lands", TestKudu.class, TestKafka.class);
        Set<String> before = kafka.admin().listTopics().names().get();
        test.invoke(create(declaredClass()), kudu, kafka);

        assertThat(kafka.admin().listTopics().names().get().stream()
                        .filter(topic -> !before.contains(topic))
                        .map(this::values))
                .containsExactly(List.of("I|7|bolt|0.25"));
    }

    private void runAndExecute() throws Exception {
        example.run();
        example.env.execute();
    }

    private Class<?> declaredClass() {
        return example.getClass().getDeclaredClasses()[0];
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    private static <T> T create(Class<?> type, Object... arguments) {
        try {
            return (T) type.getDeclaredConstructors()[0].newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Cannot create " + type, e);
        }
    }

    private static CdcParserBuilder itemParser() {
        return CdcParser.delimited("|").schema(ManualContext.ITEMS);
    }

    private DataStream<Message> messages(String lines) {
        return example.env.fromData(SluiceTypes.messages(), Message.of(lines));
    }

    private static List<Change> read(CdcParser parser, String lines) {
        try (ChangeReader reader = parser.newReader()) {
            return reader.read(Message.of(lines));
        }
    }

    private List<String> values(String topic) {
        return kafka.read(topic).stream().map(ConsumerRecord::value).toList();
    }

    private static void emptied(String table, String columns) throws KuduException {
        dropped(table);
        cluster.createIfAbsent(NewTable.of(TableSchema.parse(table, columns)).hashPartitions(2));
    }

    private static void dropped(String table) throws KuduException {
        if (kudu.client().tableExists(table)) {
            kudu.client().deleteTable(table);
        }
    }
}
