package dev.sluice.acceptance;

import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKudu;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.PrivilegedAction;
import java.time.Duration;
import java.util.List;
import javax.security.auth.Subject;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.apache.flink.runtime.security.KerberosUtils;
import org.apache.kerby.kerberos.kerb.KrbException;
import org.apache.kerby.kerberos.kerb.server.KdcConfigKey;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;

/** Apache Kerby's KDC on loopback, with a Kudu that admits nobody else. This JVM's tickets are short. */
final class Kdc implements AutoCloseable {
    static final Duration TICKET_LIFETIME = Duration.ofSeconds(8);
    static final String USER = "sluice@SLUICE.TEST";
    private static final String CONFIG = """
[libdefaults]
default_realm = SLUICE.TEST
ticket_lifetime = %ds
udp_preference_limit = 1
dns_lookup_kdc = false
dns_canonicalize_hostname = false
rdns = false
ignore_acceptor_hostname = true
[realms]
SLUICE.TEST = {
kdc = 127.0.0.1:%d
}
""";

    final Path keytab;
    final Path krb5Conf;
    private final Path folder;
    private final SimpleKdcServer server = new SimpleKdcServer();

    Kdc(Path folder) throws IOException, KrbException {
        this.folder = folder;
        server.setWorkDir(Files.createDirectories(folder.resolve("kdc")).toFile());
        server.setKdcRealm("SLUICE.TEST");
        server.setKdcHost("127.0.0.1");
        server.setAllowUdp(false);
        // The Kerberos library in Kudu's build cannot log in when Kerby asks for preauthentication.
        server.getKdcConfig().setBoolean(KdcConfigKey.PREAUTH_REQUIRED, false);
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            server.setKdcTcpPort(free.getLocalPort());
        }
        server.init();
        server.start();
        keytab = newKeytab(USER);
        krb5Conf = config("client.conf", TICKET_LIFETIME);
    }

    Path newKeytab(String... principals) throws IOException, KrbException {
        Path file = folder.resolve(Names.unique("keytab"));
        server.createPrincipals(principals);
        server.getKadmin().exportKeytab(file.toFile(), List.of(principals));
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    }

    /** Starts a Kudu whose own tokens are short too, so that a new connection needs a new ticket. */
    TestKudu startKudu() throws Exception {
        Path lasting = config("server.conf", Duration.ofDays(1));
        Path kuduKeys = newKeytab("kudu/127.0.0.1@SLUICE.TEST", "kudu/localhost@SLUICE.TEST");
        System.setProperty("java.security.krb5.conf", lasting.toString());
        Subject observer = logIn();
        System.setProperty("java.security.krb5.conf", krb5Conf.toString());
        return Subject.doAs(observer, (PrivilegedAction<TestKudu>) () -> TestKudu.startSecured(
                lasting,
                kuduKeys,
                "--authn_token_validity_seconds=5",
                "--authz_token_validity_seconds=5",
                "--tsk_rotation_seconds=60"));
    }

    Subject logIn() throws LoginException {
        LoginContext login = new LoginContext("test", new Subject(), null, new Configuration() {
            @Override
            public AppConfigurationEntry[] getAppConfigurationEntry(String name) {
                return new AppConfigurationEntry[] {KerberosUtils.keytabEntry(keytab.toString(), USER)};
            }
        });
        login.login();
        return login.getSubject();
    }

    private Path config(String name, Duration lifetime) throws IOException {
        return Files.writeString(folder.resolve(name), CONFIG.formatted(lifetime.toSeconds(), server.getKdcTcpPort()));
    }

    @Override
    public void close() throws KrbException {
        server.stop();
    }
}
