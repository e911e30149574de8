package dev.sluice.cli.demo;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.sluice.cli.job.WordCountProgram;
import dev.sluice.examples.WordCount;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestKafka;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.core.execution.JobClient;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Shows {@link WordCount}. */
final class WordCountScene {
    private static final String[] LINES = {"open the sluice", "the water runs through the sluice", "close  the sluice"};

    private WordCountScene() {}

    static void play(Stage stage) throws Exception {
        Stage.heading("word-count: words counted in 2-second windows");
        TestKafka kafka = stage.servers().kafka();
        String topic = kafka.newTopic("text", 1);
        String output = kafka.newTopic("word_counts", 1);
        kafka.send(topic, LINES);
        List<String> words = Arrays.stream(LINES)
                .flatMap(Pattern.compile(" +")::splitAsStream)
                .toList();

        JobClient job = stage.start(new WordCountProgram(), topic, "output.topic=" + output);
        LocalFlink.awaitWhileRunning(
                job, "all words are counted", () -> counted(kafka, output).size() >= words.size());
        LocalFlink.cancel(job);

        System.out.println("  "
                + kafka.read(output).stream()
                        .map(ConsumerRecord::value)
                        .sorted()
                        .collect(joining("  ")));
        Stage.compare("words", counted(kafka, output), words);
    }

    /** Returns each word as often as it was counted, since a window may end between any two lines. */
    private static List<String> counted(TestKafka kafka, String topic) {
        return kafka.read(topic).stream()
                .map(record -> Splitter.on(':').splitToList(record.value()))
                .flatMap(count -> Collections.nCopies(Integer.parseInt(count.get(1)), count.get(0)).stream())
                .toList();
    }
}
