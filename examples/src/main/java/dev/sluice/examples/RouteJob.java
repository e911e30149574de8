package dev.sluice.examples;

import com.google.common.collect.Maps;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.router.DeadLetterTopic;
import dev.sluice.router.KafkaRouter;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sends each Kafka message, with its key, bytes and headers unchanged, to a topic that rules choose. */
public final class RouteJob implements Job {
    private static final Setting<String> RULES = Setting.of(
            "route.*",
            "Rules, as route.N.topic with route.N.prefix or route.N.regex, and route.otherwise."
                    + " Without any, error... goes to error_topic, info... to info_topic, and the rest to default_topic.");

    private enum Timestamp {
        ORIGINAL,
        NOW
    }

    private static final Setting<Timestamp> TIMESTAMP = Setting.of(
                    "output.timestamp",
                    "original",
                    "A message's timestamp, from which its new topic counts retention: original, or now for the time of routing.")
            .as(Parsers.oneOf(Timestamp.class));
    private static final Map<String, String> DEFAULT_RULES = Map.of(
            "1.prefix",
            "error",
            "1.topic",
            "error_topic",
            "2.prefix",
            "info",
            "2.topic",
            "info_topic",
            "otherwise",
            "default_topic");

    @Override
    public String name() {
        return "route";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return Setting.concat(KafkaInput.SETTINGS, KafkaOutput.SETTINGS, List.of(TIMESTAMP, RULES));
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        checkup.attempt(() -> router("", checkup.settings));
        KafkaOutput.check(checkup, topics(checkup.settings));
    }

    @Override
    public List<String> outputs(Settings settings) {
        return topics(settings);
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        KafkaOutput.write(
                KafkaInput.read(env, this, settings)
                        .map(DeadLetterTopic::original, SluiceTypes.messages())
                        .name("Open dead letters")
                        .uid("open-dead-letters"),
                router(settings.get(KafkaInput.SERVERS), settings),
                settings);
    }

    private static List<String> topics(Settings settings) {
        return Maps.filterKeys(rules(settings), name -> name.endsWith("topic") || name.equals("otherwise"))
                .values()
                .stream()
                .flatMap(topics -> Parsers.list(topics).stream())
                .distinct()
                .sorted()
                .toList();
    }

    private static Map<String, String> rules(Settings settings) {
        return settings.family(RULES).isEmpty() ? DEFAULT_RULES : settings.family(RULES);
    }

    private static KafkaRouter<Message> router(String servers, Settings settings) {
        Properties rules = new Properties();
        rules(settings).forEach((name, value) -> rules.setProperty("route." + name, value));
        KafkaRouter<Message> router = KafkaRouter.forMessages(servers);
        if (settings.get(TIMESTAMP) == Timestamp.NOW) {
            router.timestamp(message -> Instant.now());
        }
        try {
            return router.routes(rules, Message::toString);
        } catch (IllegalArgumentException e) {
            throw new WrongSetting(String.valueOf(e.getMessage()), e);
        }
    }
}
