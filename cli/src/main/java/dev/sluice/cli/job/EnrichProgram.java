package dev.sluice.cli.job;

import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.core.Change;
import dev.sluice.core.TableSchema;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.WrongSetting;
import dev.sluice.dimension.DimensionOptions;
import dev.sluice.dimension.Placement;
import dev.sluice.examples.Enrich;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Runs {@link Enrich}. */
public final class EnrichProgram implements KuduJob {
    /** The parser's options that make sense for events, which have neither an operation nor a table. */
    private static final List<ConfigOption<?>> PARSER_SETTINGS = List.of(
            CdcOptions.QUOTE,
            CdcOptions.ESCAPES,
            CdcOptions.NULL,
            CdcOptions.CHARSET,
            CdcOptions.MAX_LINE_BYTES,
            CdcOptions.OPTIONAL_COLUMNS,
            CdcOptions.TIME_ZONE,
            CdcOptions.HEX_BINARY,
            CdcOptions.ZERO_DATES,
            CdcOptions.CUT_FRACTIONS,
            CdcOptions.PATTERNS);

    @Override
    public String name() {
        return "enrich";
    }

    @Override
    public List<ConfigOption<?>> ownSettings() {
        return Settings.concat(
                KafkaInput.SETTINGS,
                KuduOutput.SETTINGS,
                List.of(
                        Enrich.RESULT_TABLE,
                        Enrich.EVENT_COLUMNS,
                        Enrich.DELIMITER,
                        Enrich.KEY,
                        Enrich.TABLE,
                        Enrich.COLUMNS,
                        Enrich.UNKNOWN),
                Enrich.DIMENSION.options().stream()
                        .filter(option -> !option.key().equals(Enrich.COLUMNS.key()))
                        .toList(),
                PARSER_SETTINGS);
    }

    @Override
    public void check(Checkup checkup) {
        Settings settings = checkup.settings;
        KafkaInput.check(checkup);
        DeadLetters.check(checkup);
        Optional<TableSchema> results = KuduOutput.check(checkup, Enrich.RESULT_TABLE);
        List.of(Enrich.EVENT_COLUMNS, Enrich.KEY, Enrich.COLUMNS)
                .forEach(names -> checkup.columns(results, settings.list(names)));
        Optional<TableSchema> dimension = checkup.value(Enrich.TABLE).flatMap(checkup::table);
        Configuration ofDimension = Enrich.DIMENSION.forBuilder(settings.toConfiguration());
        checkup.columns(dimension, Options.list(ofDimension, DimensionOptions.TABLE_KEY));
        checkup.columns(dimension, settings.list(Enrich.COLUMNS));
        DimensionOptions.FOR_LOADING.forEach(option -> checkup.attempt(() -> Options.find(ofDimension, option)));
        checkup.verify(() -> {
            Placement placement = Options.get(ofDimension, DimensionOptions.PLACEMENT);
            checkup.noteFixed("enrich.placement", placement.name());
            if (placement == Placement.BROADCAST && settings.get(KafkaMessageOptions.STOP_AT_END)) {
                throw new WrongSetting(
                        "A broadcast dimension never ends, so kafka.stop-at-end cannot stop the job; use another placement");
            }
        });
    }

    @Override
    public List<String> outputs(Settings settings) {
        return List.of(settings.get(Enrich.RESULT_TABLE), KuduOutput.clusterId(settings));
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        Enrich.define(env, ConsumerGroup.namedIn(settings, this).toConfiguration());
    }

    @Override
    public CdcParserBuilder parser(Settings settings) {
        return Enrich.parser(settings.toConfiguration());
    }

    @Override
    public boolean processes() {
        return true;
    }

    @Override
    public DataStream<Change> process(DataStream<Change> events, Settings settings) {
        // A broadcast dimension would keep a replay from ending.
        return Enrich.join(
                events,
                settings.with(
                                Enrich.DIMENSION
                                        .inPlaceOf(DimensionOptions.PLACEMENT)
                                        .key(),
                                Placement.SHARED.name())
                        .toConfiguration());
    }
}
