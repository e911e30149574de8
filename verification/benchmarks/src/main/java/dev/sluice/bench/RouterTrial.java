package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Strings;
import dev.sluice.router.KafkaRouter;
import dev.sluice.router.Rule;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKafka;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.connector.kafka.sink.TopicSelector;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;

/** Sends a fixed number of log lines after a warm-up, and checks how many reached each topic. Each line starts with its topic's number. */
final class RouterTrial {
    private static final int DISTINCT_LINES = 6000;
    private static final int DIGITS = 3;
    private static final AtomicLong START = new AtomicLong();

    private RouterTrial() {}

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> {
            TestKafka kafka = TestKafka.at(trial.text("servers"));
            int bytes = trial.number("bytes");
            List<String> topics = createTopics(kafka, trial.number("topics"));
            long records = (bytes < 1000 ? 2000 : 200) * (long) DISTINCT_LINES;
            long warmUp = records / 8;
            send(trial, kafka, topics, warmUp);
            send(trial, kafka, topics, records);
            Trial.report("records/s", records / Trial.secondsSince(START.get()));
            for (String topic : topics) {
                long written = endOffsets(kafka, topic, partitionsFor(topics.size()));
                long expected = (warmUp + records) / topics.size();
                // A transaction's markers take offsets too.
                checkState(
                        written >= expected
                                && written <= expected + (trial.contender().endsWith("once") ? 100 : 0),
                        "%s has %s records, not %s",
                        topic,
                        written,
                        expected);
            }
            kafka.admin().deleteTopics(topics).all().get();
            // The broker removes the partitions in the background, which must not disturb the next trial.
            Thread.sleep(topics.size() > 3 ? 3000 : 500);
        });
    }

    static List<String> createTopics(TestKafka kafka, int count) throws Exception {
        String prefix = Names.unique("bench");
        List<String> topics =
                IntStream.range(0, count).mapToObj(i -> prefix + "-" + i).toList();
        kafka.admin()
                .createTopics(topics.stream()
                        .map(topic -> new NewTopic(topic, partitionsFor(count), (short) 1))
                        .toList())
                .all()
                .get();
        Await.until(
                "the topics are known",
                () -> kafka.admin().listTopics().names().get().containsAll(topics));
        return topics;
    }

    private static int partitionsFor(int topics) {
        return topics > 3 ? 4 : 1;
    }

    private static long endOffsets(TestKafka kafka, String topic, int partitions) throws Exception {
        return kafka
                .admin()
                .listOffsets(IntStream.range(0, partitions)
                        .boxed()
                        .collect(Collectors.toMap(i -> new TopicPartition(topic, i), i -> OffsetSpec.latest())))
                .all()
                .get()
                .values()
                .stream()
                .mapToLong(ListOffsetsResult.ListOffsetsResultInfo::offset)
                .sum();
    }

    private static void send(Trial trial, TestKafka kafka, List<String> topics, long records) throws Exception {
        byte[][] lines = lines(trial.seed(), topics.size(), trial.number("bytes"));
        StreamExecutionEnvironment env =
                LocalFlink.environment(1, "execution.checkpointing.interval=10 s", "pipeline.object-reuse=true");
        env.fromSequence(0, records - 1)
                .map(
                        number -> {
                            if (number == 0) {
                                START.set(System.nanoTime());
                            }
                            // A new string each time, as a source gives, so that no hash is cached.
                            return new String(lines[(int) (number % lines.length)], ISO_8859_1);
                        },
                        Types.STRING)
                .sinkTo(sink(trial.contender(), env, kafka.servers(), topics));
        env.execute();
    }

    /** Lines are words from a vocabulary of 2,000 and numbers, which lz4 shrinks to a little over half. */
    private static byte[][] lines(long seed, int topics, int bytes) {
        Random random = new Random(seed);
        return IntStream.range(0, DISTINCT_LINES)
                .mapToObj(i -> {
                    StringBuilder line = new StringBuilder(prefix(i % topics));
                    while (line.length() < bytes) {
                        line.append(' ')
                                .append(
                                        random.nextInt(5) == 0
                                                ? Integer.toString(random.nextInt(1_000_000))
                                                : Long.toString(
                                                        Trial.scramble(seed, (long) Math.pow(2000, random.nextDouble()))
                                                                >>> 30,
                                                        36));
                    }
                    return line.substring(0, bytes).getBytes(ISO_8859_1);
                })
                .toArray(byte[][]::new);
    }

    static String prefix(int topic) {
        return Strings.padStart(Integer.toString(topic), DIGITS, '0');
    }

    static KafkaSink<String> sink(String contender, StreamExecutionEnvironment env, String servers, List<String> topics)
            throws ReflectiveOperationException {
        TopicSelector<String> selector = line -> topics.get(Integer.parseInt(line, 0, DIGITS, 10));
        KafkaRouter<String> router = KafkaRouter.forStrings(servers);
        if (topics.size() > 3) {
            router.topicFrom(selector);
        } else {
            IntStream.range(0, contender.endsWith("rules") ? 98 : 0)
                    .forEach(i -> router.route(Rule.startsWith(prefix(100 + i)), topics.get(0)));
            router.route(Rule.startsWith(prefix(0)), topics.get(0))
                    .route(Rule.startsWith(prefix(1)), topics.get(1))
                    .otherwise(topics.get(2));
        }
        if (contender.startsWith("sluice")) {
            return (contender.endsWith("once") ? router.exactlyOnce(env, Names.unique("bench")) : router).build();
        }
        return KafkaSink.<String>builder()
                .setBootstrapServers(servers)
                .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
                .setKafkaProducerConfig(
                        contender.equals("stock-tuned") ? producerSettingsOf(router.build()) : new Properties())
                .setRecordSerializer(KafkaRecordSerializationSchema.<String>builder()
                        .setTopicSelector(selector)
                        .setValueSerializationSchema(new SimpleStringSchema())
                        .build())
                .build();
    }

    /** Reads the settings out of the built sink, so that the peer has exactly ours. */
    private static Properties producerSettingsOf(KafkaSink<String> sink) throws ReflectiveOperationException {
        Field settings = KafkaSink.class.getDeclaredField("kafkaProducerConfig");
        settings.setAccessible(true);
        return (Properties) settings.get(sink);
    }
}
