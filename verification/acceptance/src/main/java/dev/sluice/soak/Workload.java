package dev.sluice.soak;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableList;
import dev.sluice.router.DeadLetterTopic;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** One job of the soak run: its input, and a model of what it must make of that. */
abstract class Workload {
    final TestKafka kafka;
    final String topic;
    final Random random;
    private final String letters;
    private final Producer<String, String> producer;
    private final AtomicReference<@Nullable Exception> sendFailure = new AtomicReference<>();
    private final List<String> badLines = new ArrayList<>();
    private long sent;

    Workload(TestKafka kafka, String name, int partitions, long seed) {
        this.kafka = kafka;
        topic = kafka.newTopic(name, partitions);
        letters = kafka.newTopic(name + "_letters", 1);
        random = new Random(seed);
        // It outlasts any outage, and is idempotent, so each message is in the topic once.
        producer = new KafkaProducer<>(
                Map.<String, Object>of(
                        "bootstrap.servers",
                        kafka.servers(),
                        "delivery.timeout.ms",
                        600_000,
                        "max.block.ms",
                        600_000,
                        "max.in.flight.requests.per.connection",
                        1),
                new StringSerializer(),
                new StringSerializer());
    }

    /** Returns the job's name, and then its own settings. */
    abstract List<String> job();

    /** Returns the tables that may be altered under the job. */
    abstract List<String> tables();

    /** Sends a quarter of a second's input. */
    abstract void tick();

    abstract void compare(Verdict verdict, List<String> letters, List<String> badLines);

    /** Sends input whose result depends on the faults being over. */
    void sendLast() throws Exception {}

    final List<String> submission(String jar) {
        return ImmutableList.<String>builder()
                .add(jar)
                .addAll(job())
                .add(
                        "--kafka.servers=" + kafka.servers(),
                        "--kafka.topic=" + topic,
                        "--kafka.group=" + topic,
                        "--dead-letters.topic=" + letters,
                        "--job.parallelism=2",
                        "--job.checkpoint-interval=3 s")
                .build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback has the outcome.
    final void send(ProducerRecord<String, String> message) {
        producer.send(message, (written, failure) -> sendFailure.compareAndSet(null, failure));
        sent++;
    }

    /** Now and then sends a bad line, which the function makes around a mark that its dead letter must hold. */
    final void maybeSendBad(UnaryOperator<String> lineWith) {
        if (random.nextInt(8) == 0) {
            String mark = "bad-" + badLines.size() + "-";
            badLines.add(mark);
            send(new ProducerRecord<>(topic, lineWith.apply(mark)));
        }
    }

    final void finish(Consumer<Callable<Boolean>> await, Verdict verdict) throws Exception {
        sendLast();
        producer.close();
        checkState(sendFailure.get() == null, "Kafka lost input: %s", sendFailure.get());
        await.accept(() -> isConsumed() && isVisible());
        Pattern mark = Pattern.compile("bad-\\d+-");
        compare(
                verdict,
                DeadLetterTopic.at(kafka.servers(), letters).read().stream()
                        .map(letter -> mark.matcher(letter.inputText())
                                .results()
                                .map(MatchResult::group)
                                .findFirst()
                                .orElse(letter.toString()))
                        .toList(),
                badLines);
    }

    final String progress() {
        return kafka.committed(topic) + " of " + sent + " messages are committed";
    }

    /** Returns whether a checkpoint covers all that was sent. */
    final boolean isConsumed() {
        return kafka.committed(topic) == sent;
    }

    /** Returns whether what the last checkpoint covers can be read. */
    boolean isVisible() throws Exception {
        return true;
    }

    /** Returns a table's rows, without a column that a fault added. */
    static List<List<@Nullable Object>> rows(TestKudu kudu, String table, int columns) {
        return kudu.rows(table).stream().map(row -> row.subList(0, columns)).toList();
    }
}
