package dev.sluice.examples;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.sink.KuduSink;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Applies delimited changes from Kafka or from files to Kudu. */
public final class CdcToKudu implements Job {
    private static final Setting TABLE = Setting.of(
            "kudu.table",
            "The Kudu table, which gives the columns' order and types and the primary key. Not needed if lines name their table.");
    private static final Setting FILES =
            Setting.of("files.path", "A file or folder to read in name order, instead of Kafka.");
    private static final Setting WATCH = Setting.of(
            "files.watch-interval", "How often to look for new files; without it, the job ends after the last.");

    @Override
    public String name() {
        return "cdc-to-kudu";
    }

    @Override
    public List<Setting> ownSettings() {
        return Stream.of(
                        KafkaInput.SETTINGS,
                        List.of(FILES, WATCH, TABLE),
                        KuduOutput.SETTINGS,
                        CdcSettings.SETTINGS,
                        DeadLetters.SETTINGS)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        write(read(env, settings), settings);
    }

    DataStream<Change> read(StreamExecutionEnvironment env, Settings settings) {
        if (!settings.isGiven(FILES)) {
            DataStream<Message> messages = KafkaInput.read(env, this, settings);
            return parser(settings).parse(messages);
        }
        if (settings.isGiven(KafkaInput.TOPIC)) {
            throw new WrongSetting("Both files.path and kafka.topic are set; remove one");
        }
        CdcParser parser = parser(settings);
        String path = settings.get(FILES);
        return settings.find(WATCH, Parsers::duration)
                .map(interval -> CdcFiles.watch(env, parser, path, interval))
                .orElseGet(() -> CdcFiles.read(env, parser, path))
                .uid("file-source");
    }

    void write(DataStream<Change> changes, Settings settings) {
        KuduOutput.write(changes, KuduSink.forChanges(KuduOutput.cluster(settings)), settings);
    }

    private static CdcParser parser(Settings settings) {
        CdcParserBuilder parser = CdcSettings.parser(settings)
                .schemas(KuduOutput.cluster(settings).schemas())
                .uid("cdc-parser");
        if (settings.isGiven(TABLE) || !parser.linesNameTheirTable()) {
            parser.table(settings.get(TABLE));
        }
        return DeadLetters.applyTo(parser, settings).build();
    }
}
