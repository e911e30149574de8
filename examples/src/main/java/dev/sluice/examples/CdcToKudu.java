package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.core.Change;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.sink.KuduSink;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Applies delimited changes from Kafka or from files to Kudu. */
public final class CdcToKudu implements KuduJob {
    private static final Setting<String> TABLE = Setting.of(
                    "kudu.table",
                    "The Kudu table, which gives the columns' order and types and the primary key. Not needed if lines name their table.")
            .alsoCalled("kudu.table.name");
    private static final Setting<Integer> KEY_COLUMNS = Setting.of(
                    "kudu.table.keynums", "How many columns the table's key has. It is only checked.")
            .as(Parsers::count);
    static final Setting<String> FILES = Setting.of("files.path", "A file or folder to read, instead of Kafka.");
    private static final Setting<Duration> WATCH = Setting.of(
                    "files.watch-interval", "How often to look for new files; without it, the job ends after the last.")
            .as(Parsers::duration);

    @Override
    public String name() {
        return "cdc-to-kudu";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return Setting.concat(
                KafkaInput.SETTINGS,
                List.of(FILES, WATCH, TABLE, KEY_COLUMNS),
                KuduOutput.SETTINGS,
                CdcSettings.SETTINGS,
                DeadLetters.SETTINGS);
    }

    @Override
    public void check(Checkup checkup) {
        Settings settings = checkup.settings;
        if (settings.isGiven(FILES)) {
            checkup.mode(WATCH);
            checkup.verify(() -> settings.refuseBoth(FILES, KafkaInput.TOPIC));
            checkup.verify(() -> {
                Path path = new Path(settings.get(FILES));
                checkState(
                        path.getFileSystem().exists(path), "There is no file or folder %s; correct files.path", path);
                Path input = path.makeQualified(path.getFileSystem());
                checkup.subject("files " + input);
                DeadLetters.refuseFolderWithin(input, settings);
            });
        } else {
            KafkaInput.check(checkup);
        }
        DeadLetters.check(checkup);
        if (!settings.isGiven(TABLE)
                && checkup.attempt(() -> CdcSettings.parser(settings).linesNameTheirTable())
                        .orElse(true)) {
            checkup.verify(() -> checkup.subject("tables at " + KuduOutput.clusterId(settings)));
            return;
        }
        KuduOutput.check(checkup, TABLE).ifPresent(table -> {
            checkup.attempt(() -> parser(settings).build());
            checkup.optional(KEY_COLUMNS)
                    .ifPresent(count -> checkup.verify(() -> checkState(
                            count == table.keyNames().size(),
                            "kudu.table.keynums is %s, but the key of table '%s' is %s; correct or remove the setting",
                            count,
                            table.table(),
                            table.keyNames())));
        });
    }

    @Override
    public List<String> outputs(Settings settings) {
        Stream<String> choiceOfTables = settings.family(Setting.of("cdc.*", "")).entrySet().stream()
                .filter(setting -> setting.getKey().equals("include-tables")
                        || setting.getKey().startsWith("table."))
                .map(setting -> setting.getKey() + "=" + setting.getValue());
        return Stream.concat(
                        Stream.of(settings.find(TABLE).orElse("tables"), KuduOutput.clusterId(settings)),
                        choiceOfTables)
                .toList();
    }

    @Override
    public Optional<List<String>> impliedColumns(Settings settings) {
        return settings.find(TABLE)
                .filter(table -> CdcSettings.followsTheTable(settings))
                .map(table ->
                        KuduOutput.cluster(settings).schemas().schemaOf(table).names());
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        write(read(env, settings), settings);
    }

    DataStream<Change> read(StreamExecutionEnvironment env, Settings settings) {
        CdcParserBuilder builder = DeadLetters.applyTo(parser(settings), settings);
        if (!settings.isGiven(FILES)) {
            return builder.tombstones(CompactedTopics.demandChoice(env, settings))
                    .build()
                    .parse(KafkaInput.read(env, this, settings));
        }
        CdcParser parser = builder.build();
        String path = settings.get(FILES);
        return settings.find(WATCH)
                .map(interval -> CdcFiles.watch(env, parser, path, interval))
                .orElseGet(() -> CdcFiles.read(env, parser, path))
                .uid("file-source");
    }

    void write(DataStream<Change> changes, Settings settings) {
        KuduOutput.write(changes, KuduSink.forChanges(KuduOutput.cluster(settings)), settings);
    }

    @Override
    public CdcParserBuilder parser(Settings settings) {
        CdcParserBuilder parser = CdcSettings.parser(settings)
                .schemas(KuduOutput.cluster(settings).schemas())
                .tombstones(CompactedTopics.chosenOrSkip(settings))
                .uid("cdc-parser");
        if (settings.isGiven(TABLE) || !parser.linesNameTheirTable()) {
            parser.table(settings.get(TABLE));
        }
        return parser;
    }
}
