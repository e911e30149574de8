package dev.sluice.kudu.internal;

import static com.google.common.base.Preconditions.checkState;

import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedAction;
import java.util.Objects;
import java.util.Set;
import javax.security.auth.Subject;
import javax.security.auth.kerberos.KerberosTicket;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.flink.runtime.security.KerberosUtils;
import org.apache.kudu.client.AsyncKuduClient;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Kerberos identity that logs in again before each ticket ends, which Kudu's client never does for itself. */
public final class KerberosLogin implements AutoCloseable {
    /** The JAAS entry that Flink fills when {@code security.kerberos.login.contexts} names it. */
    private static final String JAAS_ENTRY = "KuduClient";

    private static final Logger LOG = LoggerFactory.getLogger(KerberosLogin.class);
    private static final long SHORTEST_PAUSE_MILLIS = 1000;

    /** A principal, and the path that its keytab has on every machine. */
    public record Keytab(String principal, String path) implements Serializable {}

    private final Configuration jaas;
    private final String identity;
    private final Subject subject;
    private final Thread renewer;

    private KerberosLogin(Configuration jaas, String identity) {
        this.jaas = jaas;
        this.identity = identity;
        subject = logIn();
        renewer = new Thread(this::renewUntilClosed, "sluice-kerberos");
        renewer.setDaemon(true);
        renewer.start();
    }

    /**
     * Logs in with the keytab, or else with Flink's settings. Null leaves it to Kudu's client, which tries the current
     * subject and the ticket cache.
     */
    static @Nullable KerberosLogin start(@Nullable Keytab keytab) {
        if (keytab != null) {
            checkState(
                    Files.isReadable(Path.of(keytab.path())),
                    "Cannot read the keytab %s; put it at that path on every machine that runs or submits the job",
                    keytab.path());
            return new KerberosLogin(
                    jaasFor(keytab), "%s with the keytab %s".formatted(keytab.principal(), keytab.path()));
        }
        Configuration jaas = Configuration.getConfiguration();
        return jaas.getAppConfigurationEntry(JAAS_ENTRY) == null
                ? null
                : new KerberosLogin(jaas, "the principal of Flink's security.kerberos.login settings");
    }

    private static Configuration jaasFor(Keytab keytab) {
        AppConfigurationEntry entry = KerberosUtils.keytabEntry(keytab.path(), keytab.principal());
        return new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {entry};
            }
        };
    }

    /** Builds a client as this identity. The client keeps the subject, and so sees each new ticket. */
    AsyncKuduClient build(AsyncKuduClient.AsyncKuduClientBuilder client) {
        // Without these requirements, the client would trust a server
        // that offers neither authentication nor encryption.
        client.requireAuthentication(true).encryptionPolicy(AsyncKuduClient.EncryptionPolicy.REQUIRED_REMOTE);
        return Subject.doAs(subject, (PrivilegedAction<AsyncKuduClient>) client::build);
    }

    private Subject logIn() {
        try {
            LoginContext login = new LoginContext(JAAS_ENTRY, new Subject(), null, jaas);
            login.login();
            return login.getSubject();
        } catch (LoginException e) {
            throw new IllegalStateException(
                    "Kerberos refused to log in %s: %s. Check that the keytab holds that principal's current key, and that krb5.conf names a KDC that runs"
                            .formatted(identity, String.valueOf(e.getMessage()).strip()),
                    e);
        }
    }

    private void renewUntilClosed() {
        try {
            while (true) {
                // Sleeping for half the ticket's remaining life retries an unreachable KDC more
                // and more often as expiry nears.
                Thread.sleep(Math.max(SHORTEST_PAUSE_MILLIS, millisLeft() / 2));
                renew();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    private void renew() {
        try {
            Set<Object> fresh = logIn().getPrivateCredentials();
            Set<Object> held = subject.getPrivateCredentials();
            synchronized (held) {
                held.clear();
                held.addAll(fresh);
            }
        } catch (IllegalStateException e) {
            LOG.warn("{}. The login will be tried again", e.getMessage());
        }
    }

    private long millisLeft() {
        return subject.getPrivateCredentials(KerberosTicket.class).stream()
                .map(KerberosTicket::getEndTime)
                .filter(Objects::nonNull)
                .mapToLong(end -> end.toInstant().toEpochMilli() - System.currentTimeMillis())
                .min()
                .orElse(0);
    }

    @Override
    public void close() {
        renewer.interrupt();
    }
}
