package dev.sluice.kudu;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;

/** The options that {@link KuduCluster#from} reads. */
@PublicEvolving
public final class KuduClusterOptions {
    public static final ConfigOption<String> MASTERS = key("kudu.masters")
            .stringType()
            .noDefaultValue()
            .withDescription("Kudu's masters, as host:port, separated by commas.");
    public static final ConfigOption<Duration> TIMEOUT = key("kudu.timeout")
            .durationType()
            .defaultValue(Duration.ofSeconds(30))
            .withDescription("The limit on one request to Kudu.");
    public static final ConfigOption<String> PRINCIPAL = key("kudu.kerberos.principal")
            .stringType()
            .noDefaultValue()
            .withDescription("The Kerberos principal, unless Flink's own settings give it.");
    public static final ConfigOption<String> KEYTAB = key("kudu.kerberos.keytab")
            .stringType()
            .noDefaultValue()
            .withDescription("The path of the principal's keytab, on every machine.");

    public static final List<ConfigOption<?>> ALL = List.of(MASTERS, TIMEOUT, PRINCIPAL, KEYTAB);

    private KuduClusterOptions() {}
}
