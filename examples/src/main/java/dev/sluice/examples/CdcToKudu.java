package dev.sluice.examples;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.KafkaMessages;
import dev.sluice.core.Change;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.SettingsFile;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.sink.KuduSink;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Applies delimited changes from Kafka or from files to Kudu. */
public final class CdcToKudu {
    public static final ConfigOption<String> TABLE = key("kudu.table")
            .stringType()
            .noDefaultValue()
            .withFallbackKeys("kudu.table.name")
            .withDescription(
                    "The Kudu table, which gives the columns' order and types and the primary key. Not needed if lines name their table.");
    public static final ConfigOption<String> FILES = key("files.path")
            .stringType()
            .noDefaultValue()
            .withDescription("A file or folder to read, instead of Kafka.");
    public static final ConfigOption<Duration> WATCH_INTERVAL = key("files.watch-interval")
            .durationType()
            .noDefaultValue()
            .withDescription("How often to look for new files; without it, the job ends after the last.");

    private CdcToKudu() {}

    /** Runs the job with the settings in the properties file that the argument names. */
    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        define(env, SettingsFile.read(Path.of(arguments[0])));
        env.execute("cdc-to-kudu");
    }

    public static void define(StreamExecutionEnvironment env, ReadableConfig settings) {
        write(read(env, settings), settings);
    }

    public static CdcParserBuilder parser(ReadableConfig settings) {
        CdcParserBuilder parser = CdcParser.from(settings)
                .schemas(KuduCluster.from(settings).schemas())
                .uid("cdc-parser");
        Options.apply(settings, TABLE, parser::table);
        return parser;
    }

    public static DataStream<Change> read(StreamExecutionEnvironment env, ReadableConfig settings) {
        CdcParser parser = parser(settings).build();
        String files = settings.get(FILES);
        if (files == null) {
            return parser.parse(KafkaMessages.from(settings).read(env).uid("kafka-source"));
        }
        return Options.find(settings, WATCH_INTERVAL)
                .map(interval -> CdcFiles.watch(env, parser, files, interval))
                .orElseGet(() -> CdcFiles.read(env, parser, files))
                .uid("file-source");
    }

    public static void write(DataStream<Change> changes, ReadableConfig settings) {
        changes.sinkTo(KuduSink.forChanges(KuduCluster.from(settings))
                        .configure(settings)
                        .build())
                .name("Kudu")
                .uid("kudu-sink");
    }
}
