package dev.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.router.KafkaRouter;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingProcessingTimeWindows;
import org.apache.flink.util.Collector;

/** Counts the words of one topic in windows of processing time, and writes {@code word:count} to another. */
public final class WordCount implements Job {
    private static final Setting<String> OUTPUT =
            Setting.of("output.topic", "word_counts", "The topic for the counts.");
    private static final Setting<Duration> WINDOW =
            Setting.of("word-count.window", "2 s", "The length of a window.").as(Parsers::duration);
    private static final Splitter WORDS = Splitter.on(CharMatcher.whitespace()).omitEmptyStrings();

    @Override
    public String name() {
        return "word-count";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        // Flink drops the open windows of processing time when the input ends, so this job does not offer to stop
        // there.
        return Setting.concat(KafkaInput.SETTINGS, KafkaOutput.SETTINGS, List.of(OUTPUT, WINDOW)).stream()
                .filter(setting -> !setting.equals(KafkaInput.STOP_AT_END))
                .toList();
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        KafkaOutput.check(checkup, checkup.value(OUTPUT).stream().toList());
    }

    @Override
    public List<String> outputs(Settings settings) {
        return List.of(settings.get(OUTPUT));
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        DataStream<Tuple2<String, Long>> counts = KafkaInput.read(env, this, settings)
                .flatMap(WordCount::split, Types.<Tuple2<String, Long>>TUPLE(Types.STRING, Types.LONG))
                .name("Split")
                .uid("split")
                .keyBy(count -> count.f0, Types.STRING)
                .window(TumblingProcessingTimeWindows.of(settings.get(WINDOW)))
                .sum(1)
                .name("Count")
                .uid("counts");
        KafkaRouter<Tuple2<String, Long>> router = KafkaRouter.forType(
                settings.get(KafkaInput.SERVERS), count -> (count.f0 + ":" + count.f1).getBytes(UTF_8));
        KafkaOutput.write(counts, router.topic(settings.get(OUTPUT)).key(count -> count.f0), settings);
    }

    private static void split(Message message, Collector<Tuple2<String, Long>> out) {
        WORDS.split(message.toString()).forEach(word -> out.collect(Tuple2.of(word, 1L)));
    }
}
