package dev.sluice.cli.job;

import dev.sluice.core.TableSchema;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.kudu.KuduClusterOptions;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.sink.KuduSinkOptions;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;

/** The settings and checks of a job that writes to Kudu. */
final class KuduOutput {
    static final List<ConfigOption<?>> SETTINGS =
            Settings.concat(KuduClusterOptions.ALL, KuduSinkOptions.FOR_ANY_INPUT, DeadLetterOptions.ALL);

    private KuduOutput() {}

    /** Returns what identifies the cluster even after its masters have moved. A Kudu before 1.14 has no id. */
    static String clusterId(Settings settings) {
        return KuduConnection.briefly(settings.kudu(), kudu -> kudu.client().getClusterId());
    }

    /** Checks the table that the job writes, and returns it if it exists. */
    static Optional<TableSchema> check(Checkup checkup, ConfigOption<String> name) {
        Optional<TableSchema> table = checkup.value(name).flatMap(checkup::table);
        checkup.attempt(checkup.settings::kudu);
        checkup.columns(
                table, checkup.optional(KuduSinkOptions.VERSION_COLUMN).stream().toList());
        return table;
    }
}
