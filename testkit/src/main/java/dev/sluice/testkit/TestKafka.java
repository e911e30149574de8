package dev.sluice.testkit;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** A real Kafka: a one-node KRaft broker that this JVM started in another, or brokers that the user named. */
@PublicEvolving
public final class TestKafka implements AutoCloseable {
    /** The system property that names brokers to use instead; {@code SLUICE_KAFKA_SERVERS} does the same. */
    public static final String SERVERS_SETTING = "sluice.kafka.servers";

    private static final String VERSION = "4.2.0";
    /** Apart from what one node needs, the broker keeps its defaults, since those are what jobs must cope with. */
    private static final String CONFIG = """
            process.roles=broker,controller
            node.id=1
            listeners=CLIENTS://%1$s,CONTROLLER://%2$s
            advertised.listeners=CLIENTS://%1$s
            listener.security.protocol.map=CLIENTS:PLAINTEXT,CONTROLLER:PLAINTEXT
            inter.broker.listener.name=CLIENTS
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%3$s
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            """;

    private final String servers;
    private final Map<String, String> login;
    private final @Nullable Path folder;
    private final @Nullable ServerProcess broker;
    private final Admin admin;

    private TestKafka(
            String servers, Map<String, String> login, @Nullable Path folder, @Nullable ServerProcess broker) {
        this.login = login;
        this.servers = servers;
        this.folder = folder;
        this.broker = broker;
        admin = Admin.create(clientSettings(Map.of()));
    }

    /** Returns the brokers that {@link #SERVERS_SETTING} names, or else starts one. */
    public static TestKafka namedOrStarted() {
        return Names.fromSetting(SERVERS_SETTING).map(TestKafka::at).orElseGet(TestKafka::start);
    }

    public static TestKafka at(String servers) {
        return new TestKafka(servers, Map.of(), null, null);
    }

    /** Starts a broker, with further settings given as {@code key=value}. */
    public static TestKafka start(String... settings) {
        return start(Map.of(), settings);
    }

    /** Starts a broker that admits only this user, by SASL/PLAIN. Clients need {@link #login()}. */
    public static TestKafka startWithSasl(String user, String password) {
        String module =
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"%s\" password=\"%s\""
                        .formatted(user, password);
        return start(
                Map.of(
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.jaas.config",
                        module + ";"),
                "listener.security.protocol.map=CLIENTS:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT",
                "sasl.enabled.mechanisms=PLAIN",
                "sasl.mechanism.inter.broker.protocol=PLAIN",
                "listener.name.clients.plain.sasl.jaas.config=%s user_%s=\"%s\";".formatted(module, user, password));
    }

    private static TestKafka start(Map<String, String> login, String... settings) {
        Path jars = Downloads.cached(
                "kafka-" + VERSION,
                target -> Downloads.maven(
                        target, "copy-dependencies", List.of("org.apache.kafka:kafka_2.13:" + VERSION)));
        Path folder = Commands.newFolder("sluice-kafka-");
        int port = Loopback.freePort();
        Path config = folder.resolve("server.properties");
        Await.unchecked(() -> Files.writeString(
                config,
                CONFIG.formatted(Loopback.at(port), Loopback.at(Loopback.freePort()), folder.resolve("data"))
                        + String.join("\n", settings)));
        Commands.run(
                folder,
                java(
                        jars,
                        "-XX:TieredStopAtLevel=1",
                        "kafka.tools.StorageTool",
                        "format",
                        "--cluster-id=" + Uuid.randomUuid(),
                        "--config=" + config));
        ServerProcess broker =
                new ServerProcess(java(jars, "kafka.Kafka", config.toString()), folder.resolve("broker.log"), port);
        broker.awaitListening();
        TestKafka kafka = new TestKafka(Loopback.at(port), login, folder, broker);
        broker.awaitReady(() -> !kafka.admin.describeCluster().nodes().get().isEmpty());
        return kafka;
    }

    private static List<String> java(Path jars, String... arguments) {
        return ImmutableList.<String>builder()
                .add(Commands.jdkTool("java"), "-Xmx1g", "-XX:+UseSerialGC", "-cp", jars + "/*")
                // Short tests run with only the C1 compiler.
                // The broker inherits that flag, since it gains from it too.
                .addAll(Iterables.filter(
                        ManagementFactory.getRuntimeMXBean().getInputArguments(),
                        option -> option.startsWith("-XX:TieredStopAtLevel")))
                .add(arguments)
                .build();
    }

    public String servers() {
        return servers;
    }

    /** Returns the client settings that the broker's security needs, if it has any. */
    public Map<String, String> login() {
        return login;
    }

    private Map<String, Object> clientSettings(Map<String, Object> own) {
        return ImmutableMap.<String, Object>builder()
                .put("bootstrap.servers", servers)
                .putAll(login)
                .putAll(own)
                .buildOrThrow();
    }

    /** Returns a client that this object owns. */
    public Admin admin() {
        return admin;
    }

    public ServerProcess broker() {
        return requireNonNull(
                broker,
                () -> "The Kafka at " + servers
                        + " was not started here, so it cannot be stopped; use TestKafka.start");
    }

    /** Creates a topic whose name starts with the prefix and is new, and returns the name. */
    public String newTopic(String prefix, int partitions) {
        String topic = Names.unique(prefix);
        createTopics(List.of(new NewTopic(topic, Optional.of(partitions), Optional.empty())));
        return topic;
    }

    /** Creates topics, and returns once the broker lists them. */
    public void createTopics(Collection<NewTopic> topics) {
        List<String> names = topics.stream().map(NewTopic::name).toList();
        Await.unchecked(() -> admin.createTopics(topics).all().get());
        Await.until(
                "the broker knows " + names,
                () -> admin.listTopics().names().get().containsAll(names));
    }

    /**
     * Sends a record in a transaction that commits after the action. Until then, no committed reader can reach its
     * partition's end.
     */
    public void whileUncommitted(ProducerRecord<String, String> record, RunnableWithException action) throws Exception {
        Map<String, Object> settings =
                Map.of("transactional.id", Names.unique("test"), "transaction.timeout.ms", 600_000);
        try (Producer<String, String> producer =
                new KafkaProducer<>(clientSettings(settings), new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(record).get();
            action.run();
            producer.commitTransaction();
        }
    }

    /** Sends text records in order, and returns once the broker has them all. */
    public void send(Stream<ProducerRecord<String, String>> records) {
        Map<String, Object> settings = Map.of(
                "batch.size",
                256 << 10,
                "linger.ms",
                10,
                // A topic that was just created may refuse the first request and take the second.
                "max.in.flight.requests.per.connection",
                1);
        try (Producer<String, String> producer =
                new KafkaProducer<>(clientSettings(settings), new StringSerializer(), new StringSerializer())) {
            List<Future<RecordMetadata>> sent = records.map(producer::send).toList();
            producer.flush();
            sent.forEach(result -> Await.unchecked(result::get));
        }
    }

    /** Sends text to the topic's first partition. */
    public void send(String topic, String... values) {
        send(Arrays.stream(values).map(value -> new ProducerRecord<>(topic, 0, null, value)));
    }

    /** Returns what a {@code read_committed} consumer sees in the topic now, as text. */
    public List<ConsumerRecord<String, String>> read(String topic) {
        return read(topic, new StringDeserializer());
    }

    public <V> List<ConsumerRecord<String, V>> read(String topic, Deserializer<V> values) {
        Map<String, Object> settings =
                Map.of("isolation.level", "read_committed", "allow.auto.create.topics", false, "fetch.max.wait.ms", 20);
        try (KafkaConsumer<String, V> consumer =
                new KafkaConsumer<>(clientSettings(settings), new StringDeserializer(), values)) {
            List<TopicPartition> partitions = consumer.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            consumer.assign(partitions);
            consumer.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, V>> records = new ArrayList<>();
            while (ends.entrySet().stream().anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    /**
     * Returns the sum of the offsets that a group has committed, which on fresh topics is the messages it has consumed.
     */
    public long committed(String group) {
        return Await.unchecked(() -> admin.listConsumerGroupOffsets(group)
                        .partitionsToOffsetAndMetadata()
                        .get())
                .values()
                .stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
        if (broker != null && folder != null) {
            broker.kill();
            Commands.delete(folder);
        }
    }
}
