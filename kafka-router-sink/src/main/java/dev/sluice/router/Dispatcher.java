package dev.sluice.router;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableMap;
import dev.sluice.core.BadInputException;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.Origin;
import dev.sluice.core.internal.BudgetKeeper;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.metrics.Counter;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Makes one subtask's Kafka records, and keeps from the producer any record that Kafka would refuse on every replay.
 */
final class Dispatcher<T> implements Serializable {
    private static final long serialVersionUID = 1L;
    static final String STAGE = "kafka-router-sink";

    private final RecordParts<T> parts;
    private final TopicPolicy policy;
    private final ImmutableMap<String, String> producer;
    private final ErrorBudget errorBudget;
    private transient OpenTopics topics;
    private transient BudgetKeeper budget;
    private transient Counter deadLetters;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    Dispatcher(RecordParts<T> parts, TopicPolicy policy, Map<String, String> producer, ErrorBudget errorBudget) {
        this.parts = parts;
        this.policy = policy;
        this.producer = ImmutableMap.copyOf(producer);
        this.errorBudget = errorBudget;
    }

    void open(SerializationSchema.InitializationContext context) throws Exception {
        parts.open(context);
        topics = new OpenTopics(policy, producer, context.getMetricGroup());
        topics.describeDeclared();
        budget = new BudgetKeeper(errorBudget);
        deadLetters = context.getMetricGroup().counter("deadLetters");
    }

    ProducerRecord<byte[], byte[]> send(T record, String name, int serializer, @Nullable Long timestamp) {
        try {
            OpenTopics.Topic topic = topics.get(name);
            ProducerRecord<byte[], byte[]> outgoing = parts.assemble(record, name, serializer, timestamp);
            topic.limits().check(outgoing);
            topic.records().inc();
            return outgoing;
        } catch (BadInputException e) {
            return refuse(record, serializer, e);
        }
    }

    /** Returns the record's dead letter, or fails the job. */
    ProducerRecord<byte[], byte[]> refuse(T record, int serializer, BadInputException cause) {
        String reason =
                "The record %s cannot be sent: %s".formatted(BadInputException.quote(record), cause.getMessage());
        String topic = policy.deadLetterTopic();
        if (topic == null) {
            throw new BadInputException(
                    reason + ". To set such records aside and go on, give the router a dead-letter topic", cause);
        }
        ProducerRecord<byte[], byte[]> original = parts.salvage(record, topic, serializer);
        DeadLetter letter = DeadLetter.of(
                STAGE, reason, Origin.ofRecord(record), requireNonNullElse(original.value(), new byte[0]));
        budget.spend(letter);
        deadLetters.inc();
        return DeadLetterRecords.toRecord(letter, original, topics.get(topic).limits());
    }
}
