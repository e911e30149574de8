package dev.sluice.router;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Futures;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.Message;
import dev.sluice.versions.VersionCheck;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Keeps dead letters in a Kafka topic, at least once. A builder that is given it checks that the topic exists. */
@PublicEvolving
public final class DeadLetterTopic implements DeadLetterDestination {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final String servers;
    private final ImmutableMap<String, String> producer;

    private DeadLetterTopic(String servers, String topic, Map<String, String> producer) {
        this.servers = servers;
        this.topic = topic;
        this.producer = ImmutableMap.copyOf(producer);
    }

    public static DeadLetterTopic at(String servers, String topic) {
        return at(servers, topic, Map.of());
    }

    /** Returns the destination, with these settings of Kafka's producer. */
    public static DeadLetterTopic at(String servers, String topic, Map<String, String> producerSettings) {
        VersionCheck.run();
        return new DeadLetterTopic(servers, TopicNames.declared(topic), producerSettings);
    }

    String servers() {
        return servers;
    }

    String name() {
        return topic;
    }

    @Override
    public void check() {
        var unused = checkedSettings();
    }

    /** Asks Kafka about the topic, and returns the producer's settings for it. */
    private Map<String, String> checkedSettings() {
        ProducerSettings settings = new ProducerSettings(servers);
        producer.forEach(settings::set);
        Delivery.AT_LEAST_ONCE.check(settings);
        return settings.tunedFor(policy(topic).checkDeclared(settings.given()), false);
    }

    /** Reads a record of a dead-letter topic, as this or any earlier release wrote it. */
    public static DeadLetter read(ConsumerRecord<?, byte[]> record) throws IOException {
        return DeadLetterRecords.fromRecord(record.headers(), record.value());
    }

    /**
     * Returns the message that a letter of the router stands for, with its own value and headers. Any other message is
     * returned as it is.
     */
    public static Message original(Message message) throws IOException {
        return DeadLetterRecords.original(message);
    }

    /**
     * Reads every committed letter in the topic, oldest first. Other records are passed over, since nobody can remove
     * them, but a topic that holds nothing else is refused.
     */
    public List<DeadLetter> read() throws IOException {
        Map<String, Object> settings = new HashMap<>(checkedSettings());
        settings.putAll(Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false));
        List<DeadLetter> letters = new ArrayList<>();
        long others = 0;
        try (KafkaConsumer<byte[], byte[]> kafka =
                new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            List<TopicPartition> partitions = kafka.partitionsFor(topic).stream()
                    .map(info -> new TopicPartition(topic, info.partition()))
                    .toList();
            kafka.assign(partitions);
            kafka.seekToBeginning(partitions);
            Map<TopicPartition, Long> ends = kafka.endOffsets(partitions);
            while (ends.entrySet().stream().anyMatch(end -> kafka.position(end.getKey()) < end.getValue())) {
                for (ConsumerRecord<byte[], byte[]> record : kafka.poll(Duration.ofMillis(100))) {
                    if (DeadLetterRecords.isLetter(record.headers())) {
                        letters.add(read(record));
                    } else {
                        others++;
                    }
                }
            }
        }
        checkState(
                others == 0 || !letters.isEmpty(),
                "Topic '%s' holds no dead letter, but other records (%s); name the topic that the job sets bad input aside in",
                topic,
                others);
        letters.sort(Comparator.comparing(DeadLetter::time));
        return letters;
    }

    private static TopicPolicy policy(String topic) {
        return new TopicPolicy(Set.of(topic), true, 0, null, topic);
    }

    @Override
    public DeadLetterDestination.Writer open() {
        return new Sender();
    }

    /** Sends letters to the topic. It connects only at the first letter, since most jobs never have one. */
    private final class Sender implements DeadLetterDestination.Writer {
        private @Nullable TopicLimits limits;
        private final Queue<Future<RecordMetadata>> unconfirmed = new ArrayDeque<>();
        private @Nullable Producer<byte[], byte[]> kafka;

        @Override
        public void write(DeadLetter letter) {
            if (kafka == null || limits == null) {
                Map<String, String> settings = checkedSettings();
                limits = new OpenTopics(policy(topic), settings, new UnregisteredMetricsGroup())
                        .get(topic)
                        .limits();
                kafka = new KafkaProducer<>(
                        new HashMap<String, Object>(settings), new ByteArraySerializer(), new ByteArraySerializer());
            }
            unconfirmed.add(kafka.send(
                    DeadLetterRecords.toRecord(letter, new ProducerRecord<>(topic, letter.input()), limits)));
        }

        @Override
        public void flush() throws IOException {
            if (kafka != null) {
                kafka.flush();
            }
            // A letter leaves the queue only once confirmed, so that a failure is reported by every later flush too.
            while (!unconfirmed.isEmpty()) {
                Futures.getChecked(unconfirmed.element(), IOException.class);
                var unused = unconfirmed.remove();
            }
        }

        @Override
        public void close() {
            if (kafka != null) {
                kafka.close(Duration.ZERO);
            }
        }
    }
}
