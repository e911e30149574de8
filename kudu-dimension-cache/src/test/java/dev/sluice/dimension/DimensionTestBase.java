package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ObjectArrays;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.kudu.internal.RowEncoder;
import dev.sluice.testkit.Await;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestMetrics;
import dev.sluice.testkit.TestOutput;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kudu.client.Delete;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.OperationResponse;
import org.apache.kudu.client.SessionConfiguration;
import org.apache.kudu.client.Upsert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Servers.class)
abstract class DimensionTestBase {
    static final Duration QUICKLY = Duration.ofMillis(100);

    final TestMetrics metrics = new TestMetrics();
    final TestInput<Long> input = new TestInput<>();
    final TestOutput<String> output = new TestOutput<>();
    TestKudu kudu;
    KuduCluster cluster;
    TableSchema table;
    JobClient job;
    Path folder;

    @BeforeEach
    void connect(TestKudu shared, @TempDir Path temporary) {
        folder = temporary;
        use(shared);
    }

    @AfterEach
    void stopJob() {
        if (job != null) {
            LocalFlink.cancel(job);
        }
    }

    void use(TestKudu servers) {
        kudu = servers;
        cluster = KuduCluster.at(servers.masters());
        create(Names.unique("users"));
    }

    void create(String name) {
        table = cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(name, "id:int64:key,name:string,team:int32,updated:timestamp"))
                        .rangePartition("id", null, 100)
                        .rangePartition("id", 100, null));
    }

    PackedRow user(long id, String name) {
        return PackedRow.of(table, id, name, 0, Instant.now().truncatedTo(ChronoUnit.MICROS));
    }

    /** Writes in one request per tablet, which a snapshot sees whole or not at all. */
    void write(List<PackedRow> upserts, long... deletes) {
        try {
            KuduTable opened = kudu.client()
                    .openTable(
                            upserts.isEmpty()
                                    ? table.table()
                                    : upserts.get(0).schema().table());
            RowEncoder encoder = new RowEncoder(opened.getSchema());
            KuduSession session = kudu.client().newSession();
            session.setFlushMode(SessionConfiguration.FlushMode.MANUAL_FLUSH);
            session.setMutationBufferSpace(100_000);
            for (PackedRow row : upserts) {
                Upsert upsert = opened.newUpsert();
                upsert.setRow(encoder.encode(row));
                session.apply(upsert);
            }
            for (long id : deletes) {
                Delete delete = opened.newDelete();
                delete.getRow().addLong(0, id);
                session.apply(delete);
            }
            assertThat(session.close()).noneMatch(OperationResponse::hasRowError);
        } catch (KuduException e) {
            throw new UncheckedIOException(e);
        }
    }

    void write(PackedRow... upserts) {
        write(List.of(upserts));
    }

    KuduDimensionBuilder dimension(Placement placement) {
        return KuduDimension.of(cluster, table.table()).placement(placement).refreshEvery(QUICKLY);
    }

    StreamExecutionEnvironment environment(int parallelism, String... settings) {
        return LocalFlink.environment(parallelism, ObjectArrays.concat(metrics.setting(), settings));
    }

    /** Spreads the ids over all subtasks, keeping each id in one. */
    DataStream<Long> ids(StreamExecutionEnvironment env) {
        return input.in(env, Types.LONG)
                .keyBy(id -> id, Types.LONG)
                .map(id -> id, Types.LONG)
                .uid("spread");
    }

    static DataStream<String> named(DataStream<Long> ids, KuduDimension users) {
        return users.leftJoin(ids, id -> id, (id, user) -> id + "=" + (user == null ? "?" : user.getString("name")));
    }

    /** Starts a job that emits {@code id=name} for each id. */
    void start(KuduDimensionBuilder users, int parallelism, String... settings) throws Exception {
        StreamExecutionEnvironment env = environment(parallelism, settings);
        output.from(named(ids(env), users.build()));
        job = env.executeAsync();
    }

    List<String> awaitOutput(int count) {
        LocalFlink.awaitWhileRunning(
                job, count + " results are there", () -> output.records().size() >= count);
        return output.records();
    }

    /** Sends the ids of these {@code id=name} once, and returns whether they came back so. */
    boolean joins(String... expected) {
        int before = output.records().size();
        Arrays.stream(expected).forEach(pair -> input.add(Long.parseLong(pair.substring(0, pair.indexOf('=')))));
        return Set.copyOf(awaitOutput(before + expected.length).subList(before, before + expected.length))
                .equals(Set.of(expected));
    }

    void awaitJoins(String... expected) {
        Await.until("the join gives " + List.of(expected), () -> joins(expected));
    }

    void awaitMetric(String name, long atLeast) {
        LocalFlink.awaitWhileRunning(job, name + " reaches " + atLeast, () -> metrics.sum(name) >= atLeast);
    }

    void assertJobFails(String message) {
        assertThatThrownBy(() -> LocalFlink.awaitWhileRunning(job, "the job fails", () -> false))
                .hasStackTraceContaining(message);
    }

    void savepointAndStop() throws Exception {
        // A savepoint is refused while any subtask is still loading.
        LocalFlink.awaitWhileRunning(
                job,
                "a savepoint is taken",
                () -> job.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                        .handle((path, refusal) -> refusal == null)
                        .get());
        LocalFlink.cancel(job);
    }
}
