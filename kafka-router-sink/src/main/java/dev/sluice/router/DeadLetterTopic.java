package dev.sluice.router;

import com.google.common.collect.ImmutableMap;
import com.google.common.util.concurrent.Futures;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.Message;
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

/** Keeps the dead letters of the parser or the Kudu sink in a Kafka topic, at least once, in the form that the router's have. */
public final class DeadLetterTopic implements DeadLetterDestination {
    private static final long serialVersionUID = 1L;

    private final String topic;
    private final ImmutableMap<String, String> producer;

    private DeadLetterTopic(String topic, Map<String, String> producer) {
        this.topic = topic;
        this.producer = ImmutableMap.copyOf(producer);
    }

    public static DeadLetterTopic at(String servers, String topic) {
        return at(servers, topic, Map.of());
    }

    /** Returns the destination, with these settings of Kafka's producer. It connects to Kafka to check that the topic exists. */
    public static DeadLetterTopic at(String servers, String topic, Map<String, String> producerSettings) {
        ProducerSettings producer = new ProducerSettings(servers);
        producerSettings.forEach(producer::set);
        Delivery.AT_LEAST_ONCE.check(producer);
        return new DeadLetterTopic(
                topic, producer.tunedFor(policy(TopicNames.declared(topic)).checkDeclared(producer.given()), false));
    }

    /** Reads a record of a dead-letter topic, as this or any earlier release wrote it. */
    public static DeadLetter read(ConsumerRecord<?, byte[]> record) throws IOException {
        return DeadLetterRecords.fromRecord(record.headers(), record.value());
    }

    /** Returns the message that a letter of the router stands for, with its own value and headers. Any other message is returned as it is. */
    public static Message original(Message message) throws IOException {
        return DeadLetterRecords.original(message);
    }

    /** Reads every committed letter in the topic, oldest first. */
    public List<DeadLetter> read() throws IOException {
        Map<String, Object> settings = new HashMap<>(producer);
        settings.putAll(Map.of(
                ConsumerConfig.ISOLATION_LEVEL_CONFIG,
                "read_committed",
                ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
                false));
        List<DeadLetter> letters = new ArrayList<>();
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
                    letters.add(read(record));
                }
            }
        }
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

    /** It connects at the first letter, which most jobs never have. */
    private final class Sender implements DeadLetterDestination.Writer {
        private final OpenTopics topics = new OpenTopics(policy(topic), producer, new UnregisteredMetricsGroup());
        private final Queue<Future<RecordMetadata>> unconfirmed = new ArrayDeque<>();
        private @Nullable Producer<byte[], byte[]> kafka;

        @Override
        public void write(DeadLetter letter) {
            if (kafka == null) {
                kafka = new KafkaProducer<>(
                        new HashMap<String, Object>(producer), new ByteArraySerializer(), new ByteArraySerializer());
            }
            unconfirmed.add(kafka.send(DeadLetterRecords.toRecord(
                    letter,
                    new ProducerRecord<>(topic, letter.input()),
                    topics.get(topic).limits())));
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
