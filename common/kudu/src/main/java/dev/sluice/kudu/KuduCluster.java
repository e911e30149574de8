package dev.sluice.kudu;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.options.Options;
import dev.sluice.kudu.internal.KerberosLogin;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;
import dev.sluice.versions.VersionCheck;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** The address of a Kudu cluster. Immutable and serializable; it holds no connection. */
@PublicEvolving
public final class KuduCluster implements Serializable {
    private static final long serialVersionUID = 1L;

    private final ImmutableList<String> masters;
    private final Duration timeout;
    private final KerberosLogin.@Nullable Keytab keytab;

    private KuduCluster(List<String> masters, Duration timeout, KerberosLogin.@Nullable Keytab keytab) {
        this.keytab = keytab;
        this.masters = ImmutableList.copyOf(masters);
        this.timeout = timeout;
    }

    /** Returns the cluster with these masters, given as {@code host} or {@code host:port} and separated by commas. */
    public static KuduCluster at(String masters) {
        VersionCheck.run();
        List<String> addresses =
                Splitter.on(',').trimResults().omitEmptyStrings().splitToList(masters);
        checkArgument(
                !addresses.isEmpty()
                        && addresses.stream()
                                .allMatch(address -> address.matches("([\\w.-]+|\\[[\\w:.]+])(:\\d{1,5})?")),
                "'%s' is not a list of Kudu masters; write it like master-1:7051,master-2:7051",
                masters);
        return new KuduCluster(addresses, KuduClusterOptions.TIMEOUT.defaultValue(), null);
    }

    /** Returns the cluster that the {@link KuduClusterOptions} describe. */
    public static KuduCluster from(ReadableConfig config) {
        VersionCheck.run();
        KuduCluster plain = Options.convert(config, KuduClusterOptions.MASTERS, KuduCluster::at);
        KuduCluster kudu = Options.convert(config, KuduClusterOptions.TIMEOUT, plain::withTimeout);
        return Options.find(config, KuduClusterOptions.PRINCIPAL).isPresent()
                        || Options.find(config, KuduClusterOptions.KEYTAB).isPresent()
                ? kudu.withKeytab(
                        Options.get(config, KuduClusterOptions.PRINCIPAL),
                        Options.get(config, KuduClusterOptions.KEYTAB))
                : kudu;
    }

    /** Returns this cluster with another limit on one request, the client's own retries included. The default is 30 s. */
    public KuduCluster withTimeout(Duration requestTimeout) {
        return new KuduCluster(masters, Checks.positive("The Kudu timeout", requestTimeout), keytab);
    }

    /**
     * Returns this cluster with a Kerberos identity, which stays logged in. Only the path travels with the job, so the
     * keytab must be there on every machine. Without this, Flink's own Kerberos settings apply if
     * {@code security.kerberos.login.contexts} includes {@code KuduClient}.
     */
    public KuduCluster withKeytab(String principal, String path) {
        return new KuduCluster(masters, timeout, new KerberosLogin.Keytab(principal, path));
    }

    @Internal
    public KerberosLogin.@Nullable Keytab keytab() {
        return keytab;
    }

    public List<String> masters() {
        return masters;
    }

    public Duration timeout() {
        return timeout;
    }

    /**
     * Returns a provider that reads a table's schema from this cluster each time it is asked. In a running job it
     * retries through an outage for 2 minutes.
     */
    public SchemaProvider schemas() {
        return new KuduSchemas(this);
    }

    /** Creates the table unless one of its name exists, and returns the schema that the table then has. */
    public TableSchema createIfAbsent(NewTable table) {
        return KuduConnection.briefly(this, kudu -> {
            table.createIfAbsent(kudu.client());
            return KuduTypes.schemaOf(kudu.open(table.name()));
        });
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof KuduCluster that
                && masters.equals(that.masters)
                && timeout.equals(that.timeout)
                && Objects.equals(keytab, that.keytab);
    }

    @Override
    public int hashCode() {
        return Objects.hash(masters, timeout, keytab);
    }

    @Override
    public String toString() {
        return String.join(",", masters);
    }
}
