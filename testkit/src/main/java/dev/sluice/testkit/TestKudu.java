package dev.sluice.testkit;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.sluice.core.RowBuilder;
import dev.sluice.kudu.internal.KuduTypes;
import dev.sluice.kudu.internal.RowEncoder;
import dev.sluice.versions.VersionCheck;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.LocatedTablet;
import org.apache.kudu.client.RowResult;
import org.apache.kudu.client.SessionConfiguration;
import org.apache.kudu.client.Upsert;
import org.jspecify.annotations.Nullable;

/** A real Kudu cluster: one that this JVM started on loopback, or one that the user named. */
@PublicEvolving
public final class TestKudu implements AutoCloseable {
    /** The system property that names a cluster to use instead; {@code SLUICE_KUDU_MASTERS} does the same. */
    public static final String MASTERS_SETTING = "sluice.kudu.masters";

    private static final int ROWS_PER_FLUSH = 10_000;
    private static final List<String> FLAGS = List.of(
            "--unlock_unsafe_flags",
            "--unlock_experimental_flags",
            "--time_source=system_unsync",
            // By default a server asks the cloud providers' metadata addresses what machine it is on.
            "--wall_clock_jump_detection=disabled",
            "--logtostderr",
            "--never_fsync",
            "--log_preallocate_segments=false",
            "--webserver_enabled=false",
            // By default a server stops once its disk has under 1% free, however much that is.
            "--fs_wal_dir_reserved_bytes=0",
            "--fs_data_dirs_reserved_bytes=0",
            // Under QEMU, compiling each new projection with LLVM keeps a core busy for half a minute.
            "--mrs_use_codegen=false",
            // Both of these sample stacks from a signal handler, which crashes under QEMU.
            "--metrics_log_interval_ms=0",
            "--hung_task_check_interval_ms=2000000000");

    private final String masters;
    private final @Nullable Path folder;
    /** The master, then the tablet servers; empty for a cluster that the user named. */
    private final List<ServerProcess> servers = new ArrayList<>();

    private final KuduClient client;

    private TestKudu(String masters, @Nullable Path folder) {
        VersionCheck.run();
        this.masters = masters;
        this.folder = folder;
        client = new KuduClient.KuduClientBuilder(masters).workerCount(1).build();
    }

    /** Returns the cluster that {@link #MASTERS_SETTING} names, or else starts one with one tablet server. */
    public static TestKudu namedOrStarted() {
        return Names.fromSetting(MASTERS_SETTING).map(TestKudu::at).orElseGet(() -> start(1));
    }

    public static TestKudu at(String masters) {
        return new TestKudu(masters, null);
    }

    /** Starts a master and tablet servers. With three or more, tables get three replicas. */
    public static TestKudu start(int tabletServers, String... tabletServerFlags) {
        return start(tabletServers, List.of(), List.of(tabletServerFlags));
    }

    /** Like {@link #start(int, String...)}, with flags for the master too. */
    public static TestKudu start(int tabletServers, List<String> masterFlags, List<String> tabletServerFlags) {
        return start(new Plan(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                tabletServers,
                List.of(),
                masterFlags,
                tabletServerFlags));
    }

    /**
     * Starts a master and a tablet server that require Kerberos and encryption. Call it as a logged-in subject, whose
     * identity {@link #client()} then uses.
     *
     * @param keytab the keys of {@code kudu/127.0.0.1} and {@code kudu/localhost}
     */
    public static TestKudu startSecured(Path krb5Conf, Path keytab, String... masterFlags) {
        List<String> secured = ImmutableList.<String>builder()
                .add(
                        "--rpc_authentication=required",
                        "--rpc_encryption=required",
                        "--rpc_encrypt_loopback_connections",
                        "--keytab_file=" + keytab,
                        "--principal=kudu/" + Loopback.ADDRESS)
                .build();
        return start(new Plan(
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                1,
                List.of("KRB5_CONFIG=" + krb5Conf, "KRB5RCACHETYPE=none"),
                ImmutableList.<String>builder().addAll(secured).add(masterFlags).build(),
                secured));
    }

    record Plan(
            String system,
            String architecture,
            int tabletServers,
            List<String> environment,
            List<String> masterFlags,
            List<String> tabletServerFlags) {}

    static TestKudu start(Plan plan) {
        int tabletServers = plan.tabletServers();
        int port = Loopback.freePort();
        TestKudu kudu = new TestKudu(Loopback.at(port), Commands.newFolder("sluice-kudu-"));
        try {
            KuduBinaries binaries = new KuduBinaries(plan.system(), plan.architecture());
            kudu.launch(
                    binaries.command("kudu-master", plan.environment()),
                    port,
                    Lists.asList(
                            "--default_num_replicas=" + (tabletServers >= 3 ? 3 : 1),
                            plan.masterFlags().toArray(String[]::new)));
            for (int i = 0; i < tabletServers; i++) {
                kudu.launch(
                        binaries.command("kudu-tserver", plan.environment()),
                        Loopback.freePort(),
                        ImmutableList.<String>builder()
                                .add("--tserver_master_addrs=" + kudu.masters)
                                .addAll(plan.tabletServerFlags())
                                .build());
            }
            kudu.servers.forEach(ServerProcess::awaitListening);
            kudu.master().awaitReady(() -> kudu.client.listTabletServers().getTabletServersCount() == tabletServers);
            return kudu;
        } catch (RuntimeException e) {
            kudu.close();
            throw new IllegalStateException(
                    ("Kudu cannot start on this machine: %s\nTo use a Kudu that runs elsewhere, set"
                                    + " SLUICE_KUDU_MASTERS=host:7051 or -D%s=host:7051")
                            .formatted(e.getMessage(), MASTERS_SETTING),
                    e);
        }
    }

    private void launch(List<String> program, int port, List<String> flags) {
        Path data = requireNonNull(folder).resolve("server-" + port);
        List<String> command = ImmutableList.<String>builder()
                .addAll(program)
                .addAll(FLAGS)
                .add("--fs_wal_dir=" + data, "--rpc_bind_addresses=" + Loopback.at(port))
                .addAll(flags)
                .build();
        servers.add(new ServerProcess(command, Path.of(data + ".log"), port));
    }

    public String masters() {
        return masters;
    }

    /** Returns a client that this object owns. */
    public KuduClient client() {
        return client;
    }

    public ServerProcess master() {
        return ownServers().get(0);
    }

    public List<ServerProcess> tabletServers() {
        return List.copyOf(ownServers().subList(1, servers.size()));
    }

    /** Returns the tablet server that leads the table's first tablet. */
    @SuppressWarnings("deprecation") // Nothing else tells a replica's role.
    public ServerProcess leaderOf(String table) {
        try (TestKudu uncached = at(masters)) {
            Callable<LocatedTablet.Replica> leader = () -> uncached.client
                    .openTable(table)
                    .getTabletsLocations(30_000)
                    .get(0)
                    .getLeaderReplica();
            int port = requireNonNull(Await.unchecked(leader), "The tablet has no leader yet; write to it first")
                    .getRpcPort();
            return tabletServers().stream()
                    .filter(server -> server.port() == port)
                    .findFirst()
                    .orElseThrow();
        }
    }

    /**
     * Reads a whole table with Kudu's own client, each row as its cells' Java values. Dates are {@code LocalDate}s and
     * timestamps {@code Instant}s.
     */
    public List<List<@Nullable Object>> rows(String table) {
        return Await.unchecked(() -> {
            List<List<@Nullable Object>> rows = new ArrayList<>();
            for (RowResult row : client.newScannerBuilder(client.openTable(table))
                    .setFaultTolerant(true)
                    .build()) {
                List<@Nullable Object> cells = new ArrayList<>();
                for (int i = 0; i < row.getSchema().getColumnCount(); i++) {
                    cells.add(
                            row.isNull(i)
                                    ? null
                                    : switch (row.getColumnType(i)) {
                                        case DATE -> LocalDate.ofEpochDay(row.getInt(i));
                                        case UNIXTIME_MICROS -> Instant.EPOCH.plus(row.getLong(i), ChronoUnit.MICROS);
                                        default -> row.getObject(i);
                                    });
                }
                rows.add(cells);
            }
            return rows;
        });
    }

    /**
     * Upserts rows with Kudu's own client, each as values for the table's first columns, of the classes that
     * {@link RowBuilder} takes.
     */
    public void upsert(String table, Stream<? extends List<?>> rows) throws KuduException {
        KuduTable opened = client.openTable(table);
        RowBuilder row = new RowBuilder(KuduTypes.schemaOf(opened));
        RowEncoder encoder = new RowEncoder(opened.getSchema());
        KuduSession session = client.newSession();
        session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
        session.setMutationBufferSpace(ROWS_PER_FLUSH);
        for (var chunks = Iterators.partition(rows.iterator(), ROWS_PER_FLUSH); chunks.hasNext(); ) {
            for (List<?> cells : chunks.next()) {
                IntStream.range(0, cells.size()).forEach(i -> row.set(i, cells.get(i)));
                Upsert upsert = opened.newUpsert();
                upsert.setRow(encoder.encode(row.build()));
                session.apply(upsert);
            }
            session.flush()
                    .forEach(response ->
                            checkState(!response.hasRowError(), "Kudu refused a row: %s", response.getRowError()));
        }
        session.close();
    }

    private List<ServerProcess> ownServers() {
        checkState(
                folder != null,
                "The Kudu at %s was not started here, so it cannot be stopped; use TestKudu.start",
                masters);
        return servers;
    }

    @Override
    public void close() {
        try {
            Await.unchecked(() -> {
                client.close();
                return true;
            });
        } finally {
            servers.forEach(ServerProcess::kill);
            if (folder != null) {
                Commands.delete(folder);
            }
        }
    }
}
