package dev.sluice.cli.job;

import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.kudu.KuduClusterOptions;
import dev.sluice.router.RouterOptions;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.connector.base.DeliveryGuarantee;

/** The settings and checks of a job that writes to Kafka. */
final class KafkaOutput {
    static final List<ConfigOption<?>> SETTINGS = Settings.concat(
            RouterOptions.FOR_DELIVERY,
            List.of(
                    DeadLetterOptions.TOPIC,
                    DeadLetterOptions.PER_HOUR,
                    KuduClusterOptions.MASTERS.withDescription(
                            "Not used, but allowed so that one file of addresses serves every job.")));

    private KafkaOutput() {}

    static void check(Checkup checkup, Collection<String> topics) {
        boolean creates = checkup.value(RouterOptions.CREATE_TOPICS).orElse(false);
        Stream.concat(topics.stream(), checkup.optional(DeadLetterOptions.TOPIC).stream())
                .forEach(topic -> checkup.outputTopic(topic, creates));
        topics.forEach(topic -> checkup.noteResource("output " + topic));
        checkup.value(RouterOptions.GUARANTEE)
                .filter(DeliveryGuarantee.EXACTLY_ONCE::equals)
                .flatMap(guarantee -> checkup.value(RouterOptions.TRANSACTIONAL_ID_PREFIX))
                .ifPresent(prefix -> checkup.noteResource("transactions " + prefix));
    }
}
