package dev.sluice.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;
import dev.sluice.cdc.KafkaMessageOptions;
import java.util.List;
import java.util.Optional;

/**
 * The consumer group of a job. Flink's source never joins its group, so two jobs that shared one would each skip what
 * the other had read.
 */
public final class ConsumerGroup {
    private static final int MAX_LABEL_CHARACTERS = 60;

    private ConsumerGroup() {}

    public static boolean isGiven(Settings settings) {
        return settings.isGiven(KafkaMessageOptions.GROUP);
    }

    /** Returns the job's group, if it reads Kafka. */
    public static Optional<String> inUse(Job job, Settings settings) {
        return settings.find(KafkaMessageOptions.TOPIC).map(topics -> of(job, settings));
    }

    /**
     * Returns the group that the settings name, or else one that belongs to the job's outputs. A default name may never
     * change.
     */
    static String of(Job job, Settings settings) {
        return settings.find(KafkaMessageOptions.GROUP).orElseGet(() -> {
            List<String> outputs = job.outputs(settings);
            return "sluice-%s-%s-%s"
                    .formatted(
                            job.name(),
                            Ascii.truncate(outputs.get(0).replaceAll("[^\\w.-]", "_"), MAX_LABEL_CHARACTERS, ""),
                            Hashing.sha256()
                                    .hashString(String.join("\n", outputs), UTF_8)
                                    .toString()
                                    .substring(0, 8));
        });
    }

    /**
     * Returns the settings with the job's group named. State that release 0.1.0 saved refers to the default group of
     * that release.
     */
    static Settings namedIn(Settings settings, Job job) {
        return settings.isGiven(KafkaMessageOptions.GROUP)
                ? settings
                : settings.with(KafkaMessageOptions.GROUP.key(), of(job, settings))
                        .withDefault(KafkaMessageOptions.FORMER_GROUP, () -> "sluice-" + job.name());
    }
}
