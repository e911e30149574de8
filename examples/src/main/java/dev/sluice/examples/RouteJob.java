package dev.sluice.examples;

import dev.sluice.core.Message;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.router.KafkaRouter;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sends each Kafka message, with its key and bytes unchanged, to a topic that rules choose. */
public final class RouteJob implements Job {
    private static final Setting RULES = Setting.of(
            "route.*",
            "Rules, as route.N.topic with route.N.prefix or route.N.regex, and route.otherwise."
                    + " Without any, error... goes to error_topic, info... to info_topic, and the rest to default_topic.");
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
    public List<Setting> ownSettings() {
        return Stream.of(KafkaInput.SETTINGS, KafkaOutput.SETTINGS, List.of(RULES))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        Map<String, String> given = settings.family(RULES);
        Properties rules = new Properties();
        (given.isEmpty() ? DEFAULT_RULES : given).forEach((name, value) -> rules.setProperty("route." + name, value));
        KafkaRouter<Message> router = KafkaRouter.forType(settings.get(KafkaInput.SERVERS), Message::value)
                .keyBytes(Message::key)
                .tombstoneWhen(message -> message.value() == null);
        try {
            router.routes(rules, Message::toString);
        } catch (IllegalArgumentException e) {
            throw new WrongSetting(String.valueOf(e.getMessage()), e);
        }
        KafkaOutput.write(KafkaInput.read(env, this, settings), router, settings);
    }
}
