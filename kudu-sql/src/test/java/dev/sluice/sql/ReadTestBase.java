package dev.sluice.sql;

import dev.sluice.kudu.KuduCluster;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestOutput;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterEach;

/** Runs a lookup join that a test can ask, one key at a time, while the table changes. */
abstract class ReadTestBase extends SqlTestBase {
    static final String DIRECT = "'lookup.cache' = 'NONE'";
    static final String BY_DIFF_SCANS =
            "'lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '200 ms', 'lookup.full-cache.incremental' = 'true'";

    private final TestInput<Row> ids = new TestInput<>();
    private TestOutput<Row> names;
    private JobClient job;

    @AfterEach
    void stopJob() {
        if (job != null) {
            LocalFlink.cancel(job);
        }
    }

    void use(TestKudu own, String... settings) {
        kudu = own;
        cluster = KuduCluster.at(own.masters());
        session(1, settings);
    }

    void startLookups(String table, String... options) throws Exception {
        declare("users", "id INT, name STRING", table, options);
        sql.createTemporaryView(
                "events",
                sql.fromDataStream(
                        ids.in(env, Types.ROW_NAMED(new String[] {"k"}, Types.INT)),
                        org.apache.flink.table.api.Schema.newBuilder()
                                .columnByExpression("t", "PROCTIME()")
                                .build()));
        names = TestOutput.of(
                sql.toDataStream(
                        sql.sqlQuery(
                                "SELECT COALESCE(u.name, '?') FROM events e LEFT JOIN users FOR SYSTEM_TIME AS OF e.t AS u ON e.k = u.id")));
        job = env.executeAsync();
    }

    /** Returns the name that the running join finds for an id, or a question mark. */
    Object lookUp(int id) {
        int before = names.records().size();
        ids.add(Row.of(id));
        LocalFlink.awaitWhileRunning(
                job, "the id is joined", () -> names.records().size() > before);
        return names.records().get(before).getField(0);
    }

    void awaitLookup(int id, String name) {
        Await.until(
                "id " + id + " has the name " + name,
                Duration.ofSeconds(30),
                () -> lookUp(id).equals(name));
    }
}
