package dev.sluice.examples;

import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.sink.KuduSinkBuilder;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The settings of the Kudu sink that the jobs share. */
final class KuduOutput {
    static final Setting<KuduCluster> MASTERS = Setting.of(
                    "kudu.masters", "Kudu's masters, as host:port, separated by commas.")
            .as(KuduCluster::at);
    static final Setting<Duration> FLUSH_INTERVAL = Setting.of(
                    "kudu.flush-interval", "500 ms", "How long a change may wait for others to join its batch.")
            .as(Parsers::duration);
    static final Setting<Duration> RETRY_FOR = Setting.of(
                    "kudu.retry-for", "2 min", "How long to retry while Kudu is down.")
            .as(Parsers::duration);
    static final Setting<String> VERSION_COLUMN = Setting.of(
            "kudu.version-column", "A column that orders the changes of a key that is spread over partitions.");
    static final Setting<Boolean> ANY_ORDER = Setting.of(
                    "kudu.any-order", "false", "Whether it does not matter which of a key's changes lands last.")
            .as(Parsers::flag);
    static final Setting<String> PRINCIPAL =
            Setting.of("kudu.kerberos.principal", "The Kerberos principal, unless Flink's own settings give it.");
    static final Setting<String> KEYTAB =
            Setting.of("kudu.kerberos.keytab", "The path of the principal's keytab, on every machine.");
    static final List<Setting<?>> SETTINGS =
            List.of(MASTERS, PRINCIPAL, KEYTAB, FLUSH_INTERVAL, RETRY_FOR, VERSION_COLUMN, ANY_ORDER);

    private KuduOutput() {}

    static KuduCluster cluster(Settings settings) {
        KuduCluster kudu = settings.get(MASTERS);
        return settings.isGiven(PRINCIPAL) || settings.isGiven(KEYTAB)
                ? kudu.withKeytab(settings.get(PRINCIPAL), settings.get(KEYTAB))
                : kudu;
    }

    /** Returns what identifies the cluster even after its masters have moved. A Kudu before 1.14 has no id. */
    static String clusterId(Settings settings) {
        return KuduConnection.briefly(cluster(settings), kudu -> kudu.client().getClusterId());
    }

    /** Checks the table that the job writes, and returns it if it exists. */
    static Optional<TableSchema> check(Checkup checkup, Setting<String> name) {
        Optional<TableSchema> table = checkup.value(name).flatMap(checkup::table);
        checkup.attempt(() -> cluster(checkup.settings));
        checkup.columns(table, VERSION_COLUMN.as(List::of));
        return table;
    }

    static <T> void write(DataStream<T> stream, KuduSinkBuilder<T> sink, Settings settings) {
        sink.flushInterval(settings.get(FLUSH_INTERVAL)).retryFor(settings.get(RETRY_FOR));
        settings.find(VERSION_COLUMN).ifPresent(sink::versionColumn);
        if (settings.get(ANY_ORDER)) {
            sink.anyOrder();
        }
        DeadLetters.destination(settings)
                .ifPresent(destination -> sink.deadLetters(destination, settings.get(DeadLetters.BUDGET)));
        stream.sinkTo(sink.build()).name("Kudu").uid("kudu-sink");
    }
}
