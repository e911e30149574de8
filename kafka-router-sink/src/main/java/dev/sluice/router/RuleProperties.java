package dev.sluice.router;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.WrongSetting;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.util.function.SerializableFunction;

/** Reads rules from properties. */
final class RuleProperties {
    private static final String OTHERWISE = "route.otherwise";
    private static final Pattern RULE_KEY = Pattern.compile("route\\.(\\d{1,9})\\.(topic|prefix|regex)");

    private RuleProperties() {}

    static <T> void addTo(KafkaRouter<T> router, ReadableConfig config, SerializableFunction<T, String> text) {
        Map<String, String> properties = new HashMap<>();
        Options.applyEach(config, RouterOptions.RULES, (name, value) -> properties.put("route." + name, value));
        try {
            addTo(router, properties, text);
        } catch (IllegalArgumentException e) {
            throw new WrongSetting(String.valueOf(e.getMessage()), e);
        }
    }

    static <T> void addTo(KafkaRouter<T> router, Map<String, String> properties, SerializableFunction<T, String> text) {
        Map<Integer, Map<String, String>> rules = new TreeMap<>();
        properties.forEach((key, value) -> {
            if (key.startsWith("route.") && !key.equals(OTHERWISE)) {
                Matcher parts = RULE_KEY.matcher(key);
                checkArgument(
                        parts.matches(),
                        "There is no setting '%s'; use route.N.topic, route.N.prefix, route.N.regex or %s",
                        key,
                        OTHERWISE);
                String other = rules.computeIfAbsent(Integer.parseInt(parts.group(1)), number -> new HashMap<>())
                        .put(parts.group(2), value);
                checkArgument(other == null, "'%s' is given twice, with different leading zeros; renumber one", key);
            }
        });
        rules.forEach((number, rule) -> {
            List<String> topics =
                    Splitter.on(',').trimResults().omitEmptyStrings().splitToList(rule.getOrDefault("topic", ""));
            checkArgument(
                    !topics.isEmpty() && rule.size() == 2,
                    "Rule %s needs route.%s.topic, and one of route.%s.prefix and route.%s.regex",
                    number,
                    number,
                    number,
                    number);
            String regex = rule.get("regex");
            try {
                router.route(
                        Rule.on(
                                text,
                                regex == null
                                        ? Rule.startsWith(requireNonNull(rule.get("prefix")))
                                        : Rule.matches(regex)),
                        topics.get(0),
                        topics.stream().skip(1).toArray(String[]::new));
            } catch (PatternSyntaxException e) {
                throw new IllegalArgumentException(
                        "route.%d.regex is '%s', which is no regular expression: %s"
                                .formatted(number, regex, e.getDescription()),
                        e);
            }
        });
        Optional.ofNullable(properties.get(OTHERWISE))
                .map(String::strip)
                .filter(topic -> !topic.isEmpty())
                .ifPresent(router::otherwise);
    }
}
