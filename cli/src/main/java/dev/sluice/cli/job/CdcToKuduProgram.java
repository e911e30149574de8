package dev.sluice.cli.job;

import static com.google.common.base.Preconditions.checkState;
import static dev.sluice.examples.CdcToKudu.FILES;
import static dev.sluice.examples.CdcToKudu.TABLE;
import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.cdc.ParserInternals;
import dev.sluice.cdc.TombstonePolicy;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.examples.CdcToKudu;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs {@link CdcToKudu}. */
public final class CdcToKuduProgram implements KuduJob {
    private static final ConfigOption<Integer> KEY_COLUMNS = key("kudu.table.keynums")
            .intType()
            .noDefaultValue()
            .withDescription("How many columns the table's key has. It is only checked.");

    @Override
    public String name() {
        return "cdc-to-kudu";
    }

    @Override
    public List<ConfigOption<?>> ownSettings() {
        return Settings.concat(
                KafkaInput.SETTINGS,
                List.of(FILES, CdcToKudu.WATCH_INTERVAL, TABLE, KEY_COLUMNS),
                KuduOutput.SETTINGS,
                CdcOptions.ALL);
    }

    @Override
    public void check(Checkup checkup) {
        Settings settings = checkup.settings;
        if (settings.isGiven(FILES)) {
            checkFiles(checkup);
        } else {
            KafkaInput.check(checkup);
        }
        DeadLetters.check(checkup);
        Settings parsing = settings.without(DeadLetterOptions.ALL);
        boolean linesNameTheirTable = checkup.attempt(
                        () -> ParserInternals.linesNameTheirTable(CdcParser.from(parsing.toConfiguration())))
                .orElse(true);
        if (linesNameTheirTable && !settings.isGiven(TABLE)) {
            checkup.verify(() -> checkup.noteResource("tables at " + KuduOutput.clusterId(settings)));
            return;
        }
        KuduOutput.check(checkup, TABLE).ifPresent(table -> {
            checkup.attempt(() -> parser(parsing).build());
            checkup.optional(KEY_COLUMNS)
                    .ifPresent(count -> checkup.verify(() -> checkState(
                            count == table.keyNames().size(),
                            "kudu.table.keynums is %s, but the key of table '%s' is %s; correct or remove the setting",
                            count,
                            table.table(),
                            table.keyNames())));
        });
    }

    private static void checkFiles(Checkup checkup) {
        Settings settings = checkup.settings;
        checkup.noteFixed(CdcToKudu.WATCH_INTERVAL);
        checkup.verify(() -> settings.refuseBoth(FILES, KafkaMessageOptions.TOPIC));
        checkup.verify(() -> {
            Path path = new Path(settings.get(FILES));
            checkState(path.getFileSystem().exists(path), "There is no file or folder %s; correct files.path", path);
            Path input = path.makeQualified(path.getFileSystem());
            checkup.noteResource("files " + input);
            DeadLetters.refuseFolderWithin(input, settings);
        });
    }

    @Override
    public List<String> outputs(Settings settings) {
        List<String> outputs =
                new ArrayList<>(List.of(settings.find(TABLE).orElse("tables"), KuduOutput.clusterId(settings)));
        settings.find(CdcOptions.INCLUDE_TABLES).ifPresent(regex -> outputs.add("include-tables=" + regex));
        settings.family(CdcOptions.TABLE_NAMES)
                .forEach((source, target) -> outputs.add("table." + source + "=" + target));
        return outputs;
    }

    @Override
    public Optional<List<String>> impliedColumns(Settings settings) {
        boolean fieldsAreNamed = settings.get(CdcOptions.HEADER) || settings.isGiven(CdcOptions.COLUMNS);
        return settings.find(TABLE)
                .filter(table -> !fieldsAreNamed)
                .map(table -> settings.kudu().schemas().schemaOf(table).names());
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        Settings complete = settings.isGiven(FILES)
                ? settings
                : ConsumerGroup.namedIn(settings, this)
                        .withDefault(
                                CdcOptions.TOMBSTONES,
                                () -> CompactedTopics.policyWithoutChoice(env, settings)
                                        .name());
        CdcToKudu.define(env, complete.toConfiguration());
    }

    /**
     * Returns the parser for replays. It skips tombstones unless the user has chosen a policy, since a job that met one
     * on a compacted topic would have failed.
     */
    @Override
    public CdcParserBuilder parser(Settings settings) {
        return CdcToKudu.parser(settings.withDefault(CdcOptions.TOMBSTONES, TombstonePolicy.SKIP::name)
                .toConfiguration());
    }
}
