package dev.sluice.core.internal;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.options.WrongSetting;
import java.util.Map;
import java.util.ServiceLoader;

/**
 * Makes destinations in Kafka. It is a service of the router's module, so that the parser and the Kudu sink need no
 * Kafka.
 */
public interface DeadLetterTopics {
    DeadLetterDestination at(String servers, String topic, Map<String, String> producerSettings);

    static DeadLetterTopics find() {
        return ServiceLoader.load(DeadLetterTopics.class, DeadLetterTopics.class.getClassLoader())
                .findFirst()
                .orElseThrow(
                        () -> new WrongSetting(
                                "dead-letters.topic needs dev.sluice:kafka-router-sink; add that dependency, and keep its META-INF/services when you shade it"));
    }
}
