package dev.sluice.router;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.sluice.core.BadInputException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * A short-lived admin client that lists, describes and creates topics. A failure to get an answer is an
 * {@link IllegalStateException}, never bad input.
 */
final class TopicAdmin implements AutoCloseable {
    private static final int VISIBLE_WITHIN_SECONDS = 30;

    private final String servers;
    private final Admin admin;

    TopicAdmin(Map<String, String> producer, Duration timeout) {
        servers = requireNonNull(producer.get(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG));
        Map<String, Object> settings = new HashMap<>(producer);
        settings.keySet()
                .retainAll(Sets.filter(
                        producer.keySet(),
                        key -> AdminClientConfig.configNames().contains(key)
                                || !ProducerConfig.configNames().contains(key)));
        settings.putIfAbsent(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) timeout.toMillis());
        settings.put(
                AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG,
                settings.get(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG));
        admin = Admin.create(settings);
    }

    Set<String> names() {
        return await(admin.listTopics().names());
    }

    int partitionsOf(Collection<String> topics) {
        return await(admin.describeTopics(topics).allTopicNames()).values().stream()
                .mapToInt(topic -> topic.partitions().size())
                .sum();
    }

    /** Returns the limits of these topics, leaving out any that has just been deleted. */
    Map<String, TopicLimits> limitsOf(Collection<String> topics) {
        Map<String, TopicLimits> limits = new HashMap<>();
        admin.describeConfigs(topics.stream()
                        .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                        .toList())
                .values()
                .forEach((topic, answer) -> {
                    try {
                        limits.put(topic.name(), TopicLimits.of(await(answer)));
                    } catch (IllegalStateException e) {
                        if (e.getCause() instanceof AuthorizationException) {
                            limits.put(topic.name(), TopicLimits.KAFKAS_DEFAULTS);
                        } else if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
                            throw e;
                        }
                    }
                });
        return limits;
    }

    /** Creates a topic unless another subtask just has, and waits until the brokers know it. */
    void create(NewTopic topic) {
        try {
            await(admin.createTopics(List.of(topic)).all());
        } catch (IllegalStateException e) {
            if (e.getCause() instanceof InvalidTopicException refused) {
                throw new BadInputException(
                        "topic '%s' cannot be created: %s; choose another name"
                                .formatted(topic.name(), refused.getMessage()),
                        e);
            }
            if (!(e.getCause() instanceof TopicExistsException)) {
                throw e;
            }
        }
        for (Stopwatch waited = Stopwatch.createStarted();
                !names().contains(topic.name());
                Uninterruptibles.sleepUninterruptibly(20, MILLISECONDS)) {
            checkState(
                    waited.elapsed().toSeconds() < VISIBLE_WITHIN_SECONDS,
                    "Topic '%s' was created, but Kafka at %s does not list it",
                    topic.name(),
                    servers);
        }
    }

    private <V> V await(Future<V> answer) {
        try {
            return answer.get();
        } catch (ExecutionException e) {
            throw new IllegalStateException(
                    "Kafka at %s did not answer about its topics: %s. Check its address, that it runs, and the credentials"
                            .formatted(servers, e.getCause()),
                    e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while asking Kafka about its topics", e);
        }
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }
}
