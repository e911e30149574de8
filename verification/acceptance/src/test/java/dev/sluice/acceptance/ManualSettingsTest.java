package dev.sluice.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.cli.job.Program;
import dev.sluice.core.internal.OptionTexts;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.KafkaOptions;
import dev.sluice.dimension.DimensionOptions;
import dev.sluice.examples.Enrich;
import dev.sluice.kudu.KuduClusterOptions;
import dev.sluice.router.RouterOptions;
import dev.sluice.sink.KuduSinkOptions;
import dev.sluice.source.KuduSourceOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.junit.jupiter.api.Test;

/** Checks the manual's tables of settings against the options as they are declared. The SQL names are checked in their own module. */
class ManualSettingsTest {
    private static final Pattern NAME = Pattern.compile("`([^`]+)`");
    private static final String NO_DEFAULT_COLUMN = "?";

    private static List<ConfigOption<?>> declared() {
        Stream<List<ConfigOption<?>>> ofBuilders = Stream.of(
                KuduClusterOptions.ALL,
                KafkaOptions.ALL,
                KafkaMessageOptions.ALL,
                DeadLetterOptions.ALL,
                CdcOptions.ALL,
                KuduSinkOptions.FOR_ANY_INPUT,
                KuduSinkOptions.FOR_FIELDS,
                KuduSourceOptions.ALL,
                DimensionOptions.FOR_JOINING,
                DimensionOptions.FOR_LOADING,
                RouterOptions.FOR_DELIVERY,
                RouterOptions.FOR_RULES,
                RouterOptions.FOR_COMPUTED_TOPICS);
        // The manual gives the rule by which enrich renames the dimension's options, and not each name.
        return Stream.concat(ofBuilders, Program.all().stream().map(Program::settings))
                .<ConfigOption<?>>flatMap(List::stream)
                .filter(option -> !Enrich.DIMENSION.options().contains(option))
                .toList();
    }

    /** Returns the defaults that the tables give for each name. A family's name is without its placeholder. */
    private static ListMultimap<String, String> documented() throws IOException {
        ListMultimap<String, String> defaults = ArrayListMultimap.create();
        for (Path page : Project.manual()) {
            List<String> header = List.of();
            for (String line : page.endsWith("kudu-sql.md") ? List.<String>of() : Files.readAllLines(page)) {
                List<String> cells =
                        Splitter.onPattern("(?<!\\\\)\\|").trimResults().splitToList(line);
                if (!line.startsWith("|") || line.startsWith("| Setting |")) {
                    header = line.startsWith("|") ? cells : List.of();
                } else if (!header.isEmpty()) {
                    String given = header.contains("Default")
                            ? cells.get(header.indexOf("Default")).replace("`", "")
                            : NO_DEFAULT_COLUMN;
                    NAME.matcher(cells.get(1))
                            .results()
                            .forEach(name -> defaults.put(name.group(1).replaceFirst("(\\.[A-Z]+)+$", ""), given));
                }
            }
        }
        return defaults;
    }

    @Test
    void theTablesHaveExactlyTheDeclaredSettingsAndTheirDefaults() throws IOException {
        ListMultimap<String, ConfigOption<?>> declared = Multimaps.index(declared(), ConfigOption::key);
        ListMultimap<String, String> documented = documented();

        assertThat(documented.keySet()).containsExactlyInAnyOrderElementsOf(declared.keySet());
        documented.forEach((name, given) -> {
            if (!given.equals(NO_DEFAULT_COLUMN)) {
                assertThat(declared.get(name).stream()
                                .map(option -> OptionTexts.isFamily(option)
                                        ? ""
                                        : OptionTexts.defaultOf(option).orElse("")))
                        .as("the default of " + name)
                        .contains(given);
            }
        });
    }
}
