package dev.sluice.core.options;

import static org.apache.flink.configuration.ConfigOptions.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    enum Policy {
        DEAD_LETTER,
        NULL
    }

    private static final ConfigOption<Duration> INTERVAL = key("own.interval")
            .durationType()
            .defaultValue(Duration.ofSeconds(1))
            .withDescription("How often.");
    private static final ConfigOption<Policy> POLICY =
            key("own.policy").enumType(Policy.class).noDefaultValue();
    private static final ConfigOption<Integer> COUNT =
            key("own.count").intType().noDefaultValue();
    private static final ConfigOption<Map<String, String>> PATTERNS =
            key("own.pattern").mapType().noDefaultValue();
    private static final List<ConfigOption<?>> ALL = List.of(INTERVAL, POLICY, COUNT, PATTERNS);

    private static ConfigOption<?> optionOf(String name) {
        return ALL.stream()
                .filter(option -> option.key().equals("own." + name))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @CsvSource({
        "policy, dead-letter, DEAD_LETTER",
        "policy, ' Dead_Letter ', DEAD_LETTER",
        "policy, null, NULL",
        "count, ' -1 ', -1",
        "count, 10, 10",
        "interval, 2min, PT2M"
    })
    void aValueIsReadAsPeopleTypeIt(String name, String text, String expected) {
        Configuration config = Configuration.fromMap(Map.of("own." + name, text));

        assertThat(Options.get(config, optionOf(name))).hasToString(expected);
    }

    @Test
    void valuesThatAreSetInCodeAreReadToo() {
        Configuration config = new Configuration()
                .set(POLICY, Policy.NULL)
                .set(INTERVAL, Duration.ofMillis(5))
                .set(PATTERNS, Map.of("day", "d, M: y"));
        Map<String, String> patterns = new HashMap<>();
        Options.applyEach(config, PATTERNS, patterns::put);

        assertThat(Options.get(config, POLICY)).isEqualTo(Policy.NULL);
        assertThat(Options.get(config, INTERVAL)).hasMillis(5);
        assertThat(patterns).isEqualTo(Map.of("day", "d, M: y"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "policy; drop; use one of [dead-letter, null]",
                "interval; 10; add a unit",
                "interval; soon; How often.",
                "count; many; many"
            })
    void aWrongValueIsRefusedUnderTheNameThatWasTyped(String name, String text, String reason) {
        Configuration config = RenamedOptions.of(ALL, "own.", "users.")
                .forBuilder(Configuration.fromMap(Map.of("users." + name, text)));

        assertThatThrownBy(() -> Options.get(config, optionOf(name)))
                .isInstanceOf(WrongSetting.class)
                .hasMessageContainingAll("Cannot use users." + name + "=" + text, reason);
    }

    @Test
    void renamedOptionsHideTheirOwnNames() {
        Configuration given =
                Configuration.fromMap(Map.of("own.count", "1", "users.pattern.day", "d", "users.interval", "250"));
        Configuration config = RenamedOptions.of(ALL, "own.", "users.").forBuilderFromSql(given);

        assertThat(Options.find(config, COUNT)).isEmpty();
        assertThat(Options.get(config, PATTERNS)).isEqualTo(Map.of("day", "d"));
        assertThat(Options.get(config, INTERVAL)).hasMillis(250);
        assertThatThrownBy(() -> Options.applyBoth(config, INTERVAL, COUNT, (interval, count) -> {}))
                .hasMessageStartingWith("Set users.count");
    }

    @Test
    void aDeadLetterTopicNamesTheModuleThatItNeeds() {
        assertThatThrownBy(
                        () -> DeadLetterOptions.destination(Configuration.fromMap(Map.of("dead-letters.topic", "t"))))
                .hasMessageContaining("needs dev.sluice:kafka-router-sink");
    }
}
