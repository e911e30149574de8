package dev.sluice.cli.job;

import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.cdc.TombstonePolicy;
import dev.sluice.core.options.WrongSetting;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/**
 * Chooses the default tombstone policy from the topics' cleanup policy. Compaction can leave a tombstone as the only
 * trace of a delete, so a job on a compacted topic must be told what one means.
 */
final class CompactedTopics {

    private static final String CHOICE =
            "so a tombstone may be all that is left of a delete; set cdc.tombstones=delete to delete the row that its key names, or cdc.tombstones=skip";

    private CompactedTopics() {}

    /**
     * Returns the policy of a job whose user has chosen none, and refuses a new job on a compacted topic. A job that
     * resumes from saved state, or that may not read its topic's settings, runs until its first tombstone instead.
     */
    static TombstonePolicy policyWithoutChoice(StreamExecutionEnvironment env, Settings settings) {
        TombstonePolicy policy = TombstonePolicy.SKIP;
        boolean resumes = env.getConfiguration()
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .isPresent();
        try (Admin kafka = Admin.create(settings.kafkaClient())) {
            List<ConfigResource> topics = settings.list(KafkaMessageOptions.TOPIC).stream()
                    .map(topic -> new ConfigResource(ConfigResource.Type.TOPIC, topic))
                    .toList();
            for (Map.Entry<ConfigResource, KafkaFuture<Config>> topic :
                    kafka.describeConfigs(topics).values().entrySet()) {
                Cleanup cleanup = cleanupOf(topic.getKey().name(), topic.getValue());
                if (cleanup == Cleanup.COMPACTS && !resumes) {
                    throw new WrongSetting("Topic '%s' is compacted, %s"
                            .formatted(topic.getKey().name(), CHOICE));
                }
                if (cleanup != Cleanup.DELETES) {
                    policy = TombstonePolicy.FAIL;
                }
            }
        }
        return policy;
    }

    private enum Cleanup {
        DELETES,
        COMPACTS,
        HIDDEN
    }

    private static Cleanup cleanupOf(String topic, KafkaFuture<Config> answer) {
        try {
            return answer.get()
                            .get(TopicConfig.CLEANUP_POLICY_CONFIG)
                            .value()
                            .contains(TopicConfig.CLEANUP_POLICY_COMPACT)
                    ? Cleanup.COMPACTS
                    : Cleanup.DELETES;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof AuthorizationException) {
                return Cleanup.HIDDEN;
            }
            throw new IllegalStateException(
                    "Kafka did not tell the settings of topic '%s': %s".formatted(topic, e.getCause()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while asking Kafka about its topics", e);
        }
    }
}
