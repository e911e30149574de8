package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.cdc.KafkaMessages;
import dev.sluice.core.Message;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.SettingsFile;
import dev.sluice.router.KafkaRouter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Pattern;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.util.Collector;

/** Counts the words of one topic in windows of processing time, and writes {@code word:count} to another. */
public final class WordCount {
    public static final ConfigOption<String> OUTPUT =
            key("output.topic").stringType().defaultValue("word_counts").withDescription("The topic for the counts.");
    public static final ConfigOption<Duration> WINDOW = key("word-count.window")
            .durationType()
            .defaultValue(Duration.ofSeconds(2))
            .withDescription("The length of a window.");

    private static final Pattern WORD = Pattern.compile("\\S+", Pattern.UNICODE_CHARACTER_CLASS);

    private WordCount() {}

    /** Runs the job with the settings in the properties file that the argument names. */
    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        define(env, SettingsFile.read(Path.of(arguments[0])));
        env.execute("word-count");
    }

    public static void define(StreamExecutionEnvironment env, ReadableConfig settings) {
        DataStream<Tuple2<String, Long>> counts = KafkaMessages.from(settings)
                .read(env)
                .uid("kafka-source")
                .flatMap(WordCount::split, Types.<Tuple2<String, Long>>TUPLE(Types.STRING, Types.LONG))
                .name("Split")
                .uid("split")
                .keyBy(count -> count.f0, Types.STRING)
                .window(TumblingProcessingTimeWindows.of(Options.get(settings, WINDOW)))
                .sum(1)
                .name("Count")
                .uid("counts");
        KafkaRouter<Tuple2<String, Long>> router = KafkaRouter.forType(
                Options.get(settings, KafkaOptions.SERVERS), count -> (count.f0 + ":" + count.f1).getBytes(UTF_8));
        router.topic(settings.get(OUTPUT))
                .key(count -> count.f0)
                .configure(settings)
                .sinkTo(counts)
                .name("Kafka")
                .uid("kafka-sink");
    }

    private static void split(Message message, Collector<Tuple2<String, Long>> out) {
        WORD.matcher(message.toString()).results().forEach(word -> out.collect(Tuple2.of(word.group(), 1L)));
    }
}
