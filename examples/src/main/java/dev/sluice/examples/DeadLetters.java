package dev.sluice.examples;

import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.router.DeadLetterTopic;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** The settings that say where a job sets bad input aside. */
final class DeadLetters {
    static final Setting TOPIC =
            Setting.of("dead-letters.topic", "A topic for bad input, which otherwise fails the job.");
    static final Setting FOLDER = Setting.of("dead-letters.folder", "A folder for bad input, instead of a topic.");
    static final Setting PER_HOUR = Setting.of(
            "dead-letters.per-hour",
            "10000",
            "How many dead letters a subtask may write in an hour before the job fails.");
    static final List<Setting> SETTINGS = List.of(TOPIC, FOLDER, PER_HOUR);

    private DeadLetters() {}

    static Optional<DeadLetterDestination> destination(Settings settings) {
        if (settings.isGiven(TOPIC) && settings.isGiven(FOLDER)) {
            throw new WrongSetting("Both dead-letters.topic and dead-letters.folder are set; remove one");
        }
        return settings.find(TOPIC)
                .<DeadLetterDestination>map(topic ->
                        DeadLetterTopic.at(settings.get(KafkaInput.SERVERS), topic, settings.family(KafkaInput.CLIENT)))
                .or(() -> settings.find(FOLDER).map(DeadLetterFolder::at));
    }

    static ErrorBudget budget(Settings settings) {
        return settings.get(PER_HOUR, text -> new ErrorBudget(Parsers.count(text), Duration.ofHours(1)));
    }

    static CdcParserBuilder applyTo(CdcParserBuilder parser, Settings settings) {
        destination(settings).ifPresent(parser::deadLetters);
        return parser.errorBudget(budget(settings));
    }
}
