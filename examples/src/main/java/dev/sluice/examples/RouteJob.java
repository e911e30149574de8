package dev.sluice.examples;

import com.google.common.collect.Maps;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.router.KafkaRouter;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Sends each Kafka message, with its key and bytes unchanged, to a topic that rules choose. */
public final class RouteJob implements Job {
    private static final Setting<String> RULES = Setting.of(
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
    public List<Setting<?>> ownSettings() {
        return Setting.concat(KafkaInput.SETTINGS, KafkaOutput.SETTINGS, List.of(RULES));
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        checkup.attempt(() -> router("", checkup.settings));
        KafkaOutput.check(
                checkup,
                Maps.filterKeys(rules(checkup.settings), name -> name.endsWith("topic") || name.equals("otherwise"))
                        .values()
                        .stream()
                        .flatMap(topics -> Parsers.list(topics).stream())
                        .sorted()
                        .toList());
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        KafkaOutput.write(
                KafkaInput.read(env, this, settings), router(settings.get(KafkaInput.SERVERS), settings), settings);
    }

    private static Map<String, String> rules(Settings settings) {
        return settings.family(RULES).isEmpty() ? DEFAULT_RULES : settings.family(RULES);
    }

    private static KafkaRouter<Message> router(String servers, Settings settings) {
        Properties rules = new Properties();
        rules(settings).forEach((name, value) -> rules.setProperty("route." + name, value));
        KafkaRouter<Message> router = KafkaRouter.forType(servers, Message::value)
                .keyBytes(Message::key)
                .tombstoneWhen(message -> message.value() == null);
        try {
            return router.routes(rules, Message::toString);
        } catch (IllegalArgumentException e) {
            throw new WrongSetting(String.valueOf(e.getMessage()), e);
        }
    }
}
