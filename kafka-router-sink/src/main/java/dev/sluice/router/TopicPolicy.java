package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.jspecify.annotations.Nullable;

/**
 * Which topics a sink may write to.
 *
 * @param onlyDeclared whether there is an allow-list, whose topics are among the declared ones
 */
record TopicPolicy(
        Set<String> declared,
        boolean onlyDeclared,
        int maxComputed,
        @Nullable Creation creation,
        @Nullable String deadLetterTopic)
        implements Serializable {
    private static final Duration ADMIN_TIMEOUT_AT_START = Duration.ofSeconds(20);
    /**
     * The size limit of a created dead-letter topic. It is large, since letters include records too large for other
     * topics.
     */
    private static final int MAX_DEAD_LETTER_BYTES = 16 << 20;

    record Creation(int partitions, short replicas) implements Serializable {}

    /** The declared topics' total partitions and their limits, by which the producer is sized. */
    record Declared(int partitions, Collection<TopicLimits> limits) {}

    /** Refuses or creates the declared topics that are missing. */
    Declared checkDeclared(Map<String, String> producer) {
        try (TopicAdmin kafka = new TopicAdmin(producer, ADMIN_TIMEOUT_AT_START)) {
            Set<String> missing = new TreeSet<>(Sets.difference(declared, kafka.names()));
            checkArgument(
                    missing.isEmpty() || creation != null,
                    "Kafka at %s lacks the topics %s; %s",
                    producer.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG),
                    missing,
                    // If only the dead-letter topic is declared, the job may have no router that could create it.
                    declared.stream().allMatch(topic -> topic.equals(deadLetterTopic))
                            ? "create it or correct the name"
                            : "create them, correct the names, or let the router create missing topics");
            missing.forEach(topic -> kafka.create(describe(topic)));
            return new Declared(
                    kafka.partitionsOf(declared), kafka.limitsOf(declared).values());
        }
    }

    NewTopic describe(String topic) {
        Creation size = requireNonNull(creation);
        return new NewTopic(topic, size.partitions(), size.replicas())
                .configs(
                        topic.equals(deadLetterTopic)
                                ? Map.of("max.message.bytes", Integer.toString(MAX_DEAD_LETTER_BYTES))
                                : Map.of());
    }
}
