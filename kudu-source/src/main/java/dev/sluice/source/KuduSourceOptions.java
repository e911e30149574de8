package dev.sluice.source;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.kudu.client.ReplicaSelection;

/** The options that {@link KuduSource.Builder#configure} reads. */
@PublicEvolving
public final class KuduSourceOptions {
    public static final ConfigOption<String> COLUMNS = key("kudu.scan.columns")
            .stringType()
            .noDefaultValue()
            .withDescription("The columns to read, separated by commas; by default all.");
    public static final ConfigOption<ReplicaSelection> LOCALITY = key("kudu.scan.locality")
            .enumType(ReplicaSelection.class)
            .defaultValue(ReplicaSelection.LEADER_ONLY)
            .withDescription("Which replica of a tablet to read: leader-only or closest-replica.");

    public static final List<ConfigOption<?>> ALL = List.of(COLUMNS, LOCALITY);

    private KuduSourceOptions() {}
}
