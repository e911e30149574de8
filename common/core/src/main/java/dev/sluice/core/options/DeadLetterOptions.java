package dev.sluice.core.options;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.internal.DeadLetterTopics;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;

/** Where bad input is set aside. The {@code configure} method of every operator's builder reads these options. */
@PublicEvolving
public final class DeadLetterOptions {
    public static final ConfigOption<String> TOPIC = key("dead-letters.topic")
            .stringType()
            .noDefaultValue()
            .withDescription("A topic for bad input, which otherwise fails the job.");
    public static final ConfigOption<String> FOLDER = key("dead-letters.folder")
            .stringType()
            .noDefaultValue()
            .withDescription("A folder for bad input, instead of a topic.");
    public static final ConfigOption<Long> PER_HOUR = key("dead-letters.per-hour")
            .longType()
            .defaultValue(ErrorBudget.DEFAULT.letters())
            .withDescription("How many dead letters a subtask may write in an hour before the job fails.");

    public static final List<ConfigOption<?>> ALL = List.of(TOPIC, FOLDER, PER_HOUR);

    private DeadLetterOptions() {}

    /**
     * Returns the destination that the options name. A topic is reached through {@link KafkaOptions}, and needs
     * {@code kafka-router-sink}.
     */
    public static Optional<DeadLetterDestination> destination(ReadableConfig config) {
        Optional<String> topic = Options.find(config, TOPIC);
        Optional<String> folder = Options.find(config, FOLDER);
        if (topic.isPresent() && folder.isPresent()) {
            throw new WrongSetting("Both %s and %s are set; remove one".formatted(TOPIC.key(), FOLDER.key()));
        }
        return topic.map(name -> DeadLetterTopics.find()
                        .at(Options.get(config, KafkaOptions.SERVERS), name, config.get(KafkaOptions.CLIENT)))
                .or(() -> folder.map(DeadLetterFolder::at));
    }

    /** Hands the destination and its budget to a builder's {@code deadLetters}, if the options name one. */
    public static void apply(ReadableConfig config, BiConsumer<DeadLetterDestination, ErrorBudget> deadLetters) {
        ErrorBudget budget =
                Options.convert(config, PER_HOUR, letters -> new ErrorBudget(letters, Duration.ofHours(1)));
        destination(config).ifPresent(destination -> deadLetters.accept(destination, budget));
    }
}
