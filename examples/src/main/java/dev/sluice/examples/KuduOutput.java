package dev.sluice.examples;

import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.sink.KuduSinkBuilder;
import java.util.List;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The settings of the Kudu sink that the jobs share. */
final class KuduOutput {
    static final Setting MASTERS = Setting.of("kudu.masters", "Kudu's masters, as host:port, separated by commas.");
    static final Setting FLUSH_INTERVAL =
            Setting.of("kudu.flush-interval", "500 ms", "How long a change may wait for others to join its batch.");
    static final Setting RETRY_FOR = Setting.of("kudu.retry-for", "2 min", "How long to retry while Kudu is down.");
    static final Setting VERSION_COLUMN = Setting.of(
            "kudu.version-column", "A column that orders the changes of a key that is spread over partitions.");
    static final List<Setting> SETTINGS = List.of(MASTERS, FLUSH_INTERVAL, RETRY_FOR, VERSION_COLUMN);

    private KuduOutput() {}

    static KuduCluster cluster(Settings settings) {
        return settings.get(MASTERS, KuduCluster::at);
    }

    static <T> void write(DataStream<T> stream, KuduSinkBuilder<T> sink, Settings settings) {
        sink.flushInterval(settings.get(FLUSH_INTERVAL, Parsers::duration))
                .retryFor(settings.get(RETRY_FOR, Parsers::duration));
        settings.find(VERSION_COLUMN).ifPresent(sink::versionColumn);
        DeadLetters.destination(settings)
                .ifPresent(destination -> sink.deadLetters(destination, DeadLetters.budget(settings)));
        stream.sinkTo(sink.build()).name("Kudu").uid("kudu-sink");
    }
}
