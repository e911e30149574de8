package dev.sluice.router;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.internal.DeadLetterTopics;
import java.util.Map;
import org.apache.flink.annotation.Internal;

/** Serves the option {@code dead-letters.topic} to every builder. */
@Internal
public final class DeadLetterTopicService implements DeadLetterTopics {
    @Override
    public DeadLetterDestination at(String servers, String topic, Map<String, String> producerSettings) {
        return DeadLetterTopic.at(servers, topic, producerSettings);
    }
}
