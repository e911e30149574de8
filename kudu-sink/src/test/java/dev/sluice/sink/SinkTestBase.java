package dev.sluice.sink;

import com.google.common.collect.ObjectArrays;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.Servers;
import dev.sluice.testkit.TestInput;
import dev.sluice.testkit.TestKudu;
import dev.sluice.testkit.TestMetrics;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(Servers.class)
abstract class SinkTestBase {
    final TestMetrics metrics = new TestMetrics();
    TestKudu kudu;
    KuduCluster cluster;
    DeadLetterFolder letters;
    Path folder;

    @BeforeEach
    void connect(TestKudu shared, @TempDir Path temporary) {
        use(shared);
        folder = temporary;
        letters = DeadLetterFolder.at(temporary.resolve("letters").toString());
    }

    void use(TestKudu servers) {
        kudu = servers;
        cluster = KuduCluster.at(servers.masters());
    }

    static TableSchema schema(String columns) {
        return TableSchema.parse(Names.unique("sink"), columns);
    }

    TableSchema table(String columns) {
        return cluster.createIfAbsent(NewTable.of(schema(columns)).hashPartitions(2));
    }

    <T> StreamExecutionEnvironment job(
            TestInput<T> input, TypeInformation<T> type, KuduSinkBuilder<T> sink, String... settings) {
        StreamExecutionEnvironment env = LocalFlink.environment(2, ObjectArrays.concat(metrics.setting(), settings));
        input.in(env, type).sinkTo(sink.build()).uid("sink");
        return env;
    }

    <T> void write(List<T> records, TypeInformation<T> type, KuduSinkBuilder<T> sink) throws Exception {
        job(new TestInput<T>().add(records).end(), type, sink).execute();
    }

    void write(KuduSinkBuilder<Change> sink, Change... changes) throws Exception {
        write(List.of(changes), SluiceTypes.changes(), sink);
    }

    Set<List<Object>> rows(TableSchema table) {
        return new HashSet<>(kudu.rows(table.table()));
    }

    static List<Object> row(Object... cells) {
        return Arrays.asList(cells);
    }

    static Change upsert(TableSchema table, Object... cells) {
        return Change.upsert(PackedRow.of(table, cells));
    }
}
