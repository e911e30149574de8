package dev.sluice.cli.job;

import com.google.common.collect.Maps;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.RouteJob;
import dev.sluice.router.KafkaRouter;
import dev.sluice.router.RouterOptions;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs {@link RouteJob}. */
public final class RouteProgram implements Job {
    @Override
    public String name() {
        return "route";
    }

    @Override
    public List<ConfigOption<?>> ownSettings() {
        return Settings.concat(
                KafkaInput.SETTINGS, KafkaOutput.SETTINGS, RouterOptions.FOR_RULES, List.of(RouteJob.TIMESTAMP));
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        checkup.attempt(() -> KafkaRouter.forMessages("")
                .routes(RouteJob.rules(checkup.settings.toConfiguration()), Message::toString));
        KafkaOutput.check(checkup, outputs(checkup.settings));
    }

    @Override
    public List<String> outputs(Settings settings) {
        Map<String, String> rules = RouteJob.rules(settings.toConfiguration()).get(RouterOptions.RULES);
        return Maps.filterKeys(rules, name -> name.endsWith("topic") || name.equals("otherwise")).values().stream()
                .flatMap(topics -> Parsers.list(topics).stream())
                .distinct()
                .sorted()
                .toList();
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        RouteJob.define(env, ConsumerGroup.namedIn(settings, this).toConfiguration());
    }
}
