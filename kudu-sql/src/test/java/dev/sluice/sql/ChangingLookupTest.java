package dev.sluice.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Flink looks a deleted row up again, and may then get another answer than it got for the row's insert. */
@Tag(LocalFlink.EVERY_FLINK)
class ChangingLookupTest extends SqlTestBase {
    private static final String STRATEGY = "table.optimizer.non-deterministic-update.strategy";

    private static final String INSERT =
            "INSERT INTO t SELECT i.id, s.shelf FROM items i LEFT JOIN shelves FOR SYSTEM_TIME AS OF i.seen s ON i.cat = s.cat";

    private final TestInput<Row> items = new TestInput<Row>().add(Row.of(1, 7));
    private String table;
    private String shelves;

    @BeforeEach
    void prepare() throws Exception {
        session(1);
        table = table("id:int32:key,shelf:string");
        shelves = table("cat:int32:key,shelf:string");
        kudu.upsert(shelves, Stream.of(row(7, "top")));
        sql.createTemporaryView(
                "items",
                sql.fromChangelogStream(
                        items.in(env, Types.ROW_NAMED(new String[] {"id", "cat"}, Types.INT, Types.INT)),
                        Schema.newBuilder()
                                .columnByExpression("seen", "PROCTIME()")
                                .build()));
        declare("shelves", "cat INT PRIMARY KEY NOT ENFORCED, shelf STRING", shelves);
        declare("t", "id INT PRIMARY KEY NOT ENFORCED, shelf STRING", table);
    }

    @Test
    void theJoinIsRefusedUntilFlinkKeepsWhatItFound() throws Exception {
        assertThatThrownBy(() -> sql.explainSql(INSERT)).hasStackTraceContaining(STRATEGY);
        sql.getConfig().set(STRATEGY, "TRY_RESOLVE");

        TableResult result = sql.executeSql(INSERT);
        LocalFlink.awaitWhileRunning(
                result.getJobClient().orElseThrow(),
                "the row is written",
                () -> kudu.rows(table).equals(List.of(row(1, "top"))));
        kudu.upsert(shelves, Stream.of(row(7, "low")));
        items.add(Row.ofKind(RowKind.DELETE, 1, 7)).end();
        result.await();

        assertThat(kudu.rows(table)).isEmpty();
    }

    @Test
    void aFilterOnWhatItFindsIsRefusedUnlessThatNeverChanges() {
        String filtered = INSERT + " WHERE s.shelf = 'top'";

        sql.getConfig().set(STRATEGY, "TRY_RESOLVE");
        assertThatThrownBy(() -> sql.explainSql(filtered)).hasStackTraceContaining("no WHERE");
        sql.getConfig().set(STRATEGY, "IGNORE");
        assertThat(sql.explainSql(filtered)).contains("LookupJoin");
    }
}
