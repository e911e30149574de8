package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestOutput;
import java.util.Arrays;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class JoinsTest extends DimensionTestBase {
    public record User(String name, Long team) {}

    public static class Team {
        public String title;
    }

    @Test
    @Tag(LocalFlink.EVERY_FLINK)
    void joinsChainOverCompositeKeysWithRecordsPojosAndASideOutput() throws Exception {
        TableSchema teams = cluster.createIfAbsent(NewTable.of(
                TableSchema.parse(Names.unique("teams"), "region:string:key,number:int16:key,title:string")));
        write(PackedRow.of(teams, "eu", 7, "red"));
        write(
                PackedRow.of(table, 1, "ann", 7, null),
                PackedRow.of(table, 2, "bob", null, null),
                PackedRow.of(table, 3, "cat", 100_000, null));
        OutputTag<Long> unknown = new OutputTag<>("unknown") {};
        StreamExecutionEnvironment env = environment(2);
        input.add(1L, 2L, 3L, 4L).end();

        SingleOutputStreamOperator<User> users = dimension(Placement.SHARED)
                .build()
                .as(User.class)
                .innerJoin(ids(env), id -> id, (id, user) -> user, OnMiss.sideOutput(unknown));
        output.from(KuduDimension.of(cluster, teams.table())
                .keyedBy("number", "region")
                .placement(Placement.PARTITIONED)
                .build()
                .as(Team.class)
                .leftJoin(
                        users,
                        user -> Arrays.asList(user.team(), "eu"),
                        (user, team) -> user.name() + " in " + (team == null ? "none" : team.title)));
        TestOutput<Long> missed = TestOutput.of(users.getSideOutput(unknown));
        env.execute();

        assertThat(output.records()).containsExactlyInAnyOrder("ann in red", "bob in none", "cat in none");
        assertThat(missed.records()).containsExactly(4L);
    }

    private static final class Members extends DimensionJoin<Long, PackedRow, String> {
        private transient String prefix;

        @Override
        public void open(OpenContext context) {
            prefix = "team ";
        }

        @Override
        protected void onMatch(Long team, PackedRow user, Collector<String> out) {
            out.collect(prefix + team + " has " + user.getString(0));
        }

        @Override
        protected void onMiss(Long team, Collector<String> out) {
            out.collect(prefix + team + " is empty");
        }
    }

    @Test
    void aSubclassJoinsOneToManyAndANullKeyMatchesNothing() throws Exception {
        write(user(1, "ann"), user(2, "bob"), PackedRow.of(table, 3, "cat", null, null));
        StreamExecutionEnvironment env = environment(1);
        input.add(0L, -1L).end();
        output.from(dimension(Placement.SHARED)
                .columns("name")
                .keyedBy("team")
                .build()
                .join(ids(env), team -> team < 0 ? null : team, new Members()));
        env.execute();
        assertThat(output.records()).containsExactlyInAnyOrder("team 0 has ann", "team 0 has bob", "team -1 is empty");
    }

    private static final class OwnFunction extends RichMapFunction<Long, String> {
        private final KuduDimension users;
        private transient DimensionCache<PackedRow> cache;

        OwnFunction(KuduDimension users) {
            this.users = users;
        }

        @Override
        public void open(OpenContext context) throws InterruptedException {
            cache = users.open(getRuntimeContext());
        }

        @Override
        public String map(Long id) {
            return id + "=" + cache.get(id).getString("name");
        }

        @Override
        public void close() {
            cache.close();
        }
    }

    @Test
    void theCacheOpensInAFunctionAndRefreshes() throws Exception {
        write(user(1, "ann"));
        StreamExecutionEnvironment env = environment(2);
        output.from(ids(env).map(new OwnFunction(dimension(Placement.SHARED).build())));
        job = env.executeAsync();
        assertThat(joins("1=ann")).isTrue();
        write(user(1, "amy"));
        awaitJoins("1=amy");
    }

    private void assertFails(KuduDimensionBuilder users, KeySelector<Long, Object> key, String message)
            throws Exception {
        StreamExecutionEnvironment env = environment(1);
        output.from(users.build().innerJoin(ids(env), key, (id, user) -> "joined", OnMiss.fail()));
        job = env.executeAsync();
        assertJobFails(message);
    }

    @Test
    void mistakesAndMissesAreNamed() throws Exception {
        input.add(1L);
        assertFails(dimension(Placement.SHARED), id -> id, "has no row for the key '1'");
        assertFails(dimension(Placement.SHARED), id -> "one", "column 'id' (int64): 'one' has class String");
        assertFails(dimension(Placement.SHARED), id -> Tuple2.of(id, id), "The key has 2 values");
    }
}
