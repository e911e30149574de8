package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.local.LoopbackFlink;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestOutput;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A join keeps each key's events in order in every runtime mode and topology, or the job fails. */
@Tag(LocalFlink.EVERY_FLINK)
class EventOrderTest extends DimensionTestBase {
    private static final int KEYS = 50;

    @Test
    void aPartitionedJoinInABatchJobFindsEveryRowInOrder() throws Exception {
        write(LongStream.range(0, KEYS).mapToObj(id -> user(id, "u")).toList());
        StreamExecutionEnvironment env = environment(3, "execution.runtime-mode=batch");
        DataStream<Long> events =
                env.fromData(LongStream.range(0, 40 * KEYS).boxed().toList(), Types.LONG);
        TestOutput<Long> joined = TestOutput.of(dimension(Placement.PARTITIONED)
                .build()
                .innerJoin(events, event -> event % KEYS, (event, user) -> event)
                .returns(Types.LONG));
        env.execute();
        assertThat(joined.records()).hasSize(40 * KEYS);
        assertThat(joined.records().stream()
                        .collect(Collectors.groupingBy(event -> event % KEYS))
                        .values())
                .allSatisfy(ofOneKey -> assertThat(ofOneKey).isSorted());
    }

    @Test
    void aUnionOfTwoTablesChangesCrossesThePartitionedJoinsShuffle() throws Exception {
        write(user(1, "ann"));
        StreamExecutionEnvironment env = environment(2);
        DataStream<Change> both = changesOf("orders", env).union(changesOf("visits", env));
        output.from(dimension(Placement.PARTITIONED)
                .build()
                .innerJoin(
                        both,
                        change -> change.row().get("id"),
                        (change, user) -> change.table() + " " + user.get("name"))
                .returns(Types.STRING));
        env.execute();
        assertThat(output.records()).containsExactlyInAnyOrder("orders ann", "visits ann");
    }

    private static DataStream<Change> changesOf(String name, StreamExecutionEnvironment env) {
        TableSchema schema = TableSchema.parse(name, "id:int64:key");
        return env.fromData(List.of(Change.upsert(PackedRow.of(schema, 1L))), SluiceTypes.changes(schema));
    }

    @Test
    void aBroadcastJoinThatAnAutoscalerWidensFailsTheJob() throws Exception {
        StreamExecutionEnvironment env = environment(1);
        output.from(named(ids(env), dimension(Placement.BROADCAST).build()));
        // Flink 2.2 applies an autoscaler's overrides only to a job graph, so this submits one that has had them.
        JobGraph graph = env.getStreamGraph().getJobGraph();
        Iterables.find(graph.getVertices(), vertex -> vertex.getName().startsWith("Join"))
                .setParallelism(2);

        try (MiniCluster flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(LoopbackFlink.configuration())
                .withRandomPorts()
                .setNumSlotsPerTaskManager(2)
                .build())) {
            flink.start();

            assertThatThrownBy(() -> flink.executeJobBlocking(graph))
                    .hasStackTraceContaining("runs with more subtasks than its input");
        }
    }
}
