package dev.sluice.cli.job;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.core.options.DeadLetterOptions.FOLDER;
import static dev.sluice.core.options.DeadLetterOptions.TOPIC;

import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.WrongSetting;
import dev.sluice.router.DeadLetterTopic;
import java.io.IOException;
import java.util.List;
import org.apache.flink.connector.file.src.enumerate.DefaultFileFilter;
import org.apache.flink.core.fs.Path;

/** Checks and reads the place where a job sets bad input aside. */
public final class DeadLetters {

    private DeadLetters() {}

    static void check(Checkup checkup) {
        checkup.verify(() -> checkup.settings.refuseBoth(TOPIC, FOLDER));
        checkup.optional(TOPIC).ifPresent(topic -> checkup.outputTopic(topic, false));
    }

    /** Refuses a folder whose letters a file source on this qualified path would read. */
    static void refuseFolderWithin(Path input, Settings settings) throws IOException {
        if (!settings.isGiven(FOLDER)) {
            return;
        }
        Path folder = new Path(settings.get(FOLDER));
        for (Path above = folder.makeQualified(folder.getFileSystem()); above != null; above = above.getParent()) {
            if (above.equals(input)) {
                throw new WrongSetting(
                        "dead-letters.folder=%s is within files.path, so the job would read its own letters; name a folder outside it"
                                .formatted(folder));
            }
            if (!new DefaultFileFilter().test(above)) {
                return;
            }
        }
    }

    /** Returns the letters that are there now: the folder's if one is named, and otherwise the topic's. */
    public static List<DeadLetter> read(Settings settings) throws IOException {
        if (settings.isGiven(FOLDER)) {
            Path folder = new Path(settings.get(FOLDER));
            checkState(
                    folder.getFileSystem().exists(folder),
                    "There is no folder %s; a job creates it as it starts, so correct dead-letters.folder",
                    folder);
            return DeadLetterFolder.at(settings.get(FOLDER)).read();
        }
        if (!settings.isGiven(TOPIC)) {
            throw new WrongSetting("Set dead-letters.topic or dead-letters.folder, as the job has it");
        }
        return DeadLetterTopic.at(
                        settings.get(KafkaOptions.SERVERS), settings.get(TOPIC), settings.family(KafkaOptions.CLIENT))
                .read();
    }
}
