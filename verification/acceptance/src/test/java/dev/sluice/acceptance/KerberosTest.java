package dev.sluice.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.sluice.core.TableSchema;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestMetrics;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.security.auth.kerberos.KerberosTicket;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.security.SecurityConfiguration;
import org.apache.flink.runtime.security.SecurityUtils;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

@Tag(Project.SLOW)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KerberosTest {
    private static Kdc kdc;
    private static TestKudu kudu;
    private static KuduCluster withKeytab;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        kdc = new Kdc(folder);
        kudu = kdc.startKudu();
        withKeytab = KuduCluster.at(kudu.masters()).withKeytab(Kdc.USER, kdc.keytab.toString());
    }

    @AfterAll
    static void stop() throws Exception {
        IOUtils.closeAll(kudu, kdc);
    }

    /** It runs before Flink's settings give this JVM an identity. */
    @Test
    @Order(1)
    void wrongCredentialsGiveAClearError() throws Exception {
        KuduCluster plain = KuduCluster.at(kudu.masters());
        String othersKeys = kdc.newKeytab("other@SLUICE.TEST").toString();

        assertThatThrownBy(() -> plain.schemas().schemaOf("t"))
                .hasMessageContainingAll("did not admit this client", "security.kerberos.login.contexts");
        assertThatThrownBy(
                        () -> plain.withKeytab(Kdc.USER, othersKeys).schemas().schemaOf("t"))
                .hasMessageContainingAll("Kerberos refused to log in " + Kdc.USER, othersKeys);
        assertThatThrownBy(() ->
                        plain.withKeytab(Kdc.USER, "absent.keytab").schemas().schemaOf("t"))
                .hasMessageContaining("Cannot read the keytab absent.keytab");
    }

    @Test
    @Order(2)
    void aKeytabOutlastsItsTicketsAndAReconnect() throws Exception {
        exercise(
                withKeytab,
                ", 'kudu.kerberos.principal' = '%s', 'kudu.kerberos.keytab' = '%s'".formatted(Kdc.USER, kdc.keytab));
    }

    @Test
    @Order(3)
    void flinksOwnSettingsDoToo() throws Exception {
        SecurityUtils.install(new SecurityConfiguration(Configuration.fromMap(Map.of(
                "security.kerberos.login.keytab",
                kdc.keytab.toString(),
                "security.kerberos.login.principal",
                Kdc.USER,
                "security.kerberos.login.contexts",
                "KuduClient"))));

        exercise(KuduCluster.at(kudu.masters()), "");
    }

    /** Runs the cache, the sink and a SQL look-up in a job that may not restart, and then a SQL scan. */
    private void exercise(KuduCluster cluster, String sqlOptions) throws Exception {
        String users = cluster.createIfAbsent(
                        NewTable.of(TableSchema.parse(Names.unique("users"), "id:int32:key,name:string"))
                                .hashPartitions(2))
                .table();
        String results = cluster.createIfAbsent(NewTable.of(TableSchema.parse(
                                Names.unique("results"), "id:int32:key,cached:string,looked_up:string"))
                        .hashPartitions(2))
                .table();
        kudu.upsert(users, Stream.of(List.of(1, "before"), List.of(2, "stale")));
        TestMetrics metrics = new TestMetrics();
        StreamExecutionEnvironment env = LocalFlink.environment(1, metrics.setting());
        StreamTableEnvironment sql = StreamTableEnvironment.create(env);
        String ddl =
                "CREATE TABLE %s (id INT PRIMARY KEY NOT ENFORCED, %s STRING) WITH ('connector' = 'kudu', 'masters' = '"
                        + kudu.masters() + "'" + sqlOptions + ")";
        sql.executeSql(ddl.formatted(users, "name"));
        sql.executeSql(ddl.formatted(results, "looked_up"));
        TestInput<Integer> input = new TestInput<Integer>().add(1);
        DataStream<Integer> ids = input.in(env, Types.INT);
        KuduDimension.of(cluster, users)
                .refreshEvery(Duration.ofSeconds(2))
                .build()
                .innerJoin(ids, id -> id, (id, user) -> Row.of(id, user.getString("name")))
                .returns(Types.ROW_NAMED(new String[] {"id", "cached"}, Types.INT, Types.STRING))
                .sinkTo(KuduSink.forRows(cluster, results).build());
        sql.createTemporaryView(
                "ids",
                sql.fromDataStream(
                        ids,
                        org.apache.flink.table.api.Schema.newBuilder()
                                .columnByExpression("t", "PROCTIME()")
                                .build()));
        sql.createStatementSet()
                .addInsertSql("INSERT INTO %s SELECT f0, name FROM ids JOIN %s FOR SYSTEM_TIME AS OF ids.t ON f0 = id"
                        .formatted(results, users))
                .attachAsDataStream();
        JobClient job = env.executeAsync();
        LocalFlink.awaitWhileRunning(
                job, "the first row has landed", () -> kudu.rows(results).contains(List.of(1, "before", "before")));

        KerberosTicket ticket = Iterables.getOnlyElement(kdc.logIn().getPrivateCredentials(KerberosTicket.class));
        Thread.sleep(Kdc.TICKET_LIFETIME.multipliedBy(3).toMillis());
        assertThat(ticket.isCurrent()).isFalse();
        kudu.master().restart();
        kudu.tabletServers().get(0).restart();
        kudu.upsert(users, Stream.of(List.of(2, "after")));
        long loads = metrics.sum("fullLoads");
        LocalFlink.awaitWhileRunning(job, "the dimension has refreshed", () -> metrics.sum("fullLoads") >= loads + 2);
        input.add(2).end();
        job.getJobExecutionResult().get();

        assertThat(kudu.rows(results))
                .containsExactlyInAnyOrder(List.of(1, "before", "before"), List.of(2, "after", "after"));
        assertThat(sql.executeSql("SELECT looked_up FROM " + results).collect())
                .toIterable()
                .containsExactlyInAnyOrder(Row.of("before"), Row.of("after"));
    }
}
