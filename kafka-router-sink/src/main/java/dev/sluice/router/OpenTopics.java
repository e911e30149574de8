package dev.sluice.router;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Strings;
import com.google.common.collect.Comparators;
import dev.sluice.core.BadInputException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * The topics that one subtask writes to, each checked when first used. Its memory and metrics are bounded whatever
 * names it is given.
 */
final class OpenTopics {
    private static final int TOPICS_WITH_METRICS = 100;
    private static final int MAX_TOPICS_PER_DESCRIBE = 500;
    /** A run of missing names is answered from one listing for this long, instead of asking Kafka about each. */
    private static final long LISTING_MAX_AGE_NANOS = Duration.ofMillis(250).toNanos();

    private static final Duration ADMIN_TIMEOUT = Duration.ofMinutes(2);

    record Topic(TopicLimits limits, Counter records) {}

    private final TopicPolicy policy;
    private final Map<String, String> producer;
    private final MetricGroup metrics;
    private final Counter otherTopics;
    private final Map<String, Topic> open = new HashMap<>();
    private int computedTopicCount;
    private Set<String> listed = Set.of();
    private long listedAtNanos = System.nanoTime() - LISTING_MAX_AGE_NANOS;
    private Map<String, TopicLimits> described = Map.of();

    OpenTopics(TopicPolicy policy, Map<String, String> producer, MetricGroup metrics) {
        this.policy = policy;
        this.producer = producer;
        this.metrics = metrics;
        otherTopics = metrics.counter("recordsToOtherTopics");
    }

    /** Asks about the declared topics now, so that the first record need not wait. */
    void describeDeclared() {
        policy.declared().stream().findFirst().ifPresent(this::fetchLimits);
    }

    /** Returns the topic, or throws a {@link BadInputException} if no record may go there. */
    Topic get(String name) {
        Topic topic = open.get(name);
        return topic != null ? topic : admit(name);
    }

    private Topic admit(String name) {
        boolean declared = policy.declared().contains(name);
        if (!TopicNames.isLegal(name)) {
            throw new BadInputException(
                    "%s is not a topic's name; %s".formatted(BadInputException.quote(name), TopicNames.RULE));
        }
        if (!declared && policy.onlyDeclared()) {
            throw new BadInputException(
                    "topic '%s' is not on the allow-list; add it, or correct the record".formatted(name));
        }
        if (!declared && computedTopicCount >= policy.maxComputed()) {
            throw new BadInputException(
                    "topic '%s' would pass the cap of %d distinct topics; raise maxTopics if so many are meant"
                            .formatted(name, policy.maxComputed()));
        }
        TopicLimits limits = limitsOf(name);
        // Kafka's producer would split a batch that is too large into batches of the same size, and retry forever.
        checkState(
                limits.maxBytes() >= ProducerSettings.batchBytes(producer),
                "Topic '%s' takes batches of only %s bytes; set batch.size to that or less",
                name,
                limits.maxBytes());
        Topic topic = new Topic(
                limits.atMost(ProducerSettings.maxRecordBytes(producer)),
                open.size() < TOPICS_WITH_METRICS
                        ? metrics.addGroup("topic", name).counter("records")
                        : otherTopics);
        open.put(name, topic);
        computedTopicCount += declared ? 0 : 1;
        return topic;
    }

    private TopicLimits limitsOf(String name) {
        if (!described.containsKey(name)
                && (policy.creation() != null
                        || listed.contains(name)
                        || System.nanoTime() - listedAtNanos >= LISTING_MAX_AGE_NANOS)) {
            fetchLimits(name);
        }
        TopicLimits limits = described.get(name);
        if (limits == null) {
            throw new BadInputException(
                    "topic '%s' does not exist; create it, or let the router create missing topics".formatted(name));
        }
        return limits;
    }

    /**
     * Fetches a topic's limits from Kafka, after creating it if that is needed and allowed. It also fetches those of
     * the topics with the most similar names, which are likely to come next.
     */
    private void fetchLimits(String name) {
        try (TopicAdmin kafka = new TopicAdmin(producer, ADMIN_TIMEOUT)) {
            listed = kafka.names();
            if (!listed.contains(name) && policy.creation() != null) {
                kafka.create(policy.describe(name));
                listed = kafka.names();
            }
            if (listed.contains(name)) {
                Comparator<String> likeness = Comparator.comparing((String other) ->
                                other.equals(name) || policy.declared().contains(other))
                        .thenComparingInt(
                                other -> Strings.commonPrefix(name, other).length());
                described = kafka.limitsOf(listed.stream()
                        .filter(other -> !open.containsKey(other))
                        .collect(Comparators.greatest(MAX_TOPICS_PER_DESCRIBE, likeness)));
            }
            listedAtNanos = System.nanoTime();
        }
    }
}
