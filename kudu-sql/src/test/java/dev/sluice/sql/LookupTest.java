package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestOutput;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LocalFlink.EVERY_FLINK)
class LookupTest extends SqlTestBase {
    private static final String JOIN =
            "SELECT e.k, d.id FROM events e LEFT JOIN k.db.%s /*+ OPTIONS(%s) */ FOR SYSTEM_TIME AS OF e.t AS d ON %s";
    private final TestInput<Row> events = new TestInput<>();
    private String table;

    @BeforeEach
    void prepare() throws KuduException {
        session(1);
        table = table("id:int32:key,code:varchar(3),level:int32");
        kudu.upsert(table, Stream.of(row(1, "a", 1), row(2, "a", 2), row(3, "b", 0), row(4, null, 5), row(5, "a", 0)));
        sql.createTemporaryView(
                "events",
                sql.fromDataStream(
                        events.in(env, Types.ROW_NAMED(new String[] {"k"}, Types.STRING)),
                        org.apache.flink.table.api.Schema.newBuilder()
                                .columnByExpression("t", "PROCTIME()")
                                .build()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'lookup.cache' = 'NONE'",
                "'lookup.cache' = 'PARTIAL', 'lookup.partial-cache.max-rows' = '9'",
                "'lookup.cache' = 'FULL'"
            })
    void everyCacheGivesTheSameRows(String cache) throws Exception {
        events.add(Row.of("a"), Row.of("b"), Row.of((Object) null), Row.of("too long"), Row.of("a"))
                .end();

        assertThat(query(JOIN.formatted(table, cache, "e.k = d.code AND d.level > 0") + " UNION ALL "
                        + JOIN.formatted(table, cache, "e.k = d.code AND d.level = 0") + " WHERE e.k > 'a'"))
                .containsExactlyInAnyOrder(
                        row("a", 1),
                        row("a", 2),
                        row("b", null),
                        row(null, null),
                        row("too long", null),
                        row("a", 1),
                        row("a", 2),
                        row("b", 3),
                        row("too long", null));
    }

    @Test
    void notANumberMatchesNoKey() throws Exception {
        String floats = table("id:int32:key,d:double");
        kudu.upsert(floats, Stream.of(row(1, 1.5), row(2, Double.NaN)));
        events.add(Row.of("1.5"), Row.of("NaN")).end();

        assertThat(query(JOIN.formatted(floats, "'lookup.cache' = 'NONE'", "CAST(e.k AS DOUBLE) = d.d")))
                .containsExactly(row("1.5", 1), row("NaN", null));
    }

    @Test
    void theFullCacheRefreshes() throws Exception {
        String cache =
                "'lookup.cache' = 'FULL', 'lookup.full-cache.periodic-reload.interval' = '200 ms', 'lookup.full-cache.incremental' = 'true'";
        TestOutput<Row> joined =
                TestOutput.of(sql.toDataStream(sql.sqlQuery(JOIN.formatted(table, cache, "e.k = d.code"))));
        JobClient job = env.executeAsync();
        events.add(Row.of("new"));
        LocalFlink.awaitWhileRunning(
                job, "the event is joined", () -> !joined.records().isEmpty());

        kudu.upsert(table, Stream.of(row(9, "new", 1)));

        LocalFlink.awaitWhileRunning(job, "the new row is found", () -> {
            events.add(Row.of("new"));
            return joined.records().stream().anyMatch(result -> cells(result).equals(row("new", 9)));
        });
        LocalFlink.cancel(job);
        assertThat(cells(joined.records().get(0))).isEqualTo(row("new", null));
    }

    @Test
    void aKeyDeclaredCoarserThanItsColumnIsRefused() {
        declare("coarse", "id INT, ts TIMESTAMP(3)", table("id:int32:key,ts:timestamp"));

        assertThatThrownBy(
                        () -> sql.explainSql(
                                "SELECT d.id FROM events e JOIN coarse FOR SYSTEM_TIME AS OF e.t AS d ON CAST(e.k AS TIMESTAMP(3)) = d.ts"))
                .hasStackTraceContaining("Column 'ts' is declared as TIMESTAMP(3)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONE", "FULL"})
    void twoJoinsThatDifferOnlyInAFilterStayApart(String cache) throws Exception {
        String table = table("id:int32:key,status:string");
        kudu.upsert(table, Stream.of(row(1, "OK"), row(2, "HOLD")));
        declare("statuses", "id INT, status STRING", table, "'lookup.cache' = '%s'".formatted(cache));
        run("CREATE VIEW ids AS SELECT id, PROCTIME() AS t FROM (VALUES (1), (2)) AS v (id)");
        String join =
                "SELECT e.id, s.status FROM ids e JOIN statuses FOR SYSTEM_TIME AS OF e.t s ON e.id = s.id WHERE s.status = '%s'";

        assertThat(query(join.formatted("OK") + " UNION ALL " + join.formatted("HOLD")))
                .containsExactlyInAnyOrder(row(1, "OK"), row(2, "HOLD"));
    }
}
