package dev.sluice.examples;

import dev.sluice.core.Message;
import dev.sluice.core.internal.Streams;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.StreamFilter;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/** Compaction can leave a tombstone as the only trace of a delete, so a job that applies changes must be told what one means. */
final class CompactedTopics {
    private static final Setting<String> TOMBSTONES = Setting.of("cdc.tombstones", "What a tombstone does.");
    private static final String CHOICE =
            "so a tombstone may be all that is left of a delete; set cdc.tombstones=delete to delete the row that its key names, or cdc.tombstones=skip";

    private CompactedTopics() {}

    /**
     * Refuses a new job on a compacted topic that lacks the choice. A job that resumes from saved state, or that may not read its topic's
     * settings, runs until its first tombstone instead.
     */
    static DataStream<Message> demandChoice(DataStream<Message> messages, Settings settings) {
        if (settings.isGiven(TOMBSTONES)) {
            return messages;
        }
        boolean resumes = messages.getExecutionEnvironment()
                .getConfiguration()
                .getOptional(StateRecoveryOptions.SAVEPOINT_PATH)
                .isPresent();
        List<String> suspects = new ArrayList<>();
        try (Admin kafka = Admin.create(KafkaInput.clientSettings(settings))) {
            List<ConfigResource> topics = settings.get(KafkaInput.TOPIC).stream()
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
                    suspects.add(topic.getKey().name());
                }
            }
        }
        return suspects.isEmpty()
                ? messages
                : Streams.chain(
                                messages,
                                "Refuse tombstones",
                                messages.getType(),
                                new StreamFilter<Message>(message -> {
                                    if (message.value() == null
                                            && suspects.contains(
                                                    message.origin().source())) {
                                        throw new IllegalStateException(message.origin()
                                                .locate("this is a tombstone, and the topic may be compacted, "
                                                        + CHOICE));
                                    }
                                    return true;
                                }))
                        .uid("refuse-tombstones");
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
