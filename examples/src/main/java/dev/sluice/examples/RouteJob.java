package dev.sluice.examples;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.cdc.KafkaMessages;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.SettingsFile;
import dev.sluice.router.DeadLetterTopic;
import dev.sluice.router.KafkaRouter;
import dev.sluice.router.RouterOptions;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sends each Kafka message, with its key, bytes and headers unchanged, to a topic that rules choose. */
public final class RouteJob {
    /** The values of {@link #TIMESTAMP}. */
    public enum Timestamp {
        ORIGINAL,
        NOW
    }

    public static final ConfigOption<Timestamp> TIMESTAMP = key("output.timestamp")
            .enumType(Timestamp.class)
            .defaultValue(Timestamp.ORIGINAL)
            .withDescription(
                    "A message's timestamp, from which its new topic counts retention: original, or now for the time of routing.");

    private static final Map<String, String> DEFAULT_RULES = Map.of(
            "1.prefix", "error",
            "1.topic", "error_topic",
            "2.prefix", "info",
            "2.topic", "info_topic",
            "otherwise", "default_topic");

    private RouteJob() {}

    /** Runs the job with the settings in the properties file that the argument names. */
    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        define(env, SettingsFile.read(Path.of(arguments[0])));
        env.execute("route");
    }

    public static void define(StreamExecutionEnvironment env, ReadableConfig settings) {
        // The input may be the dead-letter topic of an earlier run.
        DataStream<Message> messages = KafkaMessages.from(settings)
                .read(env)
                .uid("kafka-source")
                .map(DeadLetterTopic::original, SluiceTypes.messages())
                .name("Open dead letters")
                .uid("open-dead-letters");
        KafkaRouter<Message> router = KafkaRouter.forMessages(Options.get(settings, KafkaOptions.SERVERS))
                .routes(rules(settings), Message::toString)
                .configure(settings);
        if (Options.get(settings, TIMESTAMP) == Timestamp.NOW) {
            router.timestamp(message -> Instant.now());
        }
        router.sinkTo(messages).name("Kafka").uid("kafka-sink");
    }

    /** Returns the {@code route.} settings, or the default rules if there are none. */
    public static ReadableConfig rules(ReadableConfig settings) {
        return settings.getOptional(RouterOptions.RULES).isPresent()
                ? settings
                : new Configuration().set(RouterOptions.RULES, DEFAULT_RULES);
    }
}
