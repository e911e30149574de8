package dev.sluice.bench;

import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.sink.KuduSink;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKudu;
import java.io.Serializable;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A dimension of 8 columns and about 85 bytes a row, each row a function of its number. */
record CacheData(long seed, int rows, boolean textKeys) implements Serializable {
    static final int NAME = 1;
    static final int LEVEL = 2;

    static CacheData of(Trial trial) {
        return new CacheData(trial.seed(), trial.number("rows"), trial.flag("textKeys"));
    }

    TableSchema schema(String table) {
        return TableSchema.parse(
                table,
                "id:" + (textKeys ? "string" : "int64")
                        + ":key,name:string,level:int32,email:string,city:string,score:double,visits:int64,active:bool");
    }

    Object key(long number) {
        return textKeys ? (Object) ("u" + (number * 7919 + seed)) : (Object) (number * 7919 + seed);
    }

    /** Returns the row that the nth look-up asks for. */
    long probe(long n) {
        return (Trial.scramble(seed + 1, n) >>> 1) % rows;
    }

    PackedRow row(TableSchema schema, long number, long visits) {
        long bits = Trial.scramble(seed, number) >>> 1;
        String name = Long.toString(bits, 36);
        return PackedRow.of(
                schema,
                key(number),
                name,
                (int) (bits % 100),
                name + "@mail.example.org",
                "city-" + bits % 100_000,
                bits % 1000 / 10.0,
                visits,
                bits % 2 == 0);
    }

    /** Returns what reading a row's two cells must add up to. */
    long expectedSum(long number) {
        long bits = Trial.scramble(seed, number) >>> 1;
        return Long.toString(bits, 36).length() + bits % 100;
    }

    String create(TestKudu kudu) throws Exception {
        TableSchema schema =
                KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(schema(Names.unique("dimension"))));
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        env.fromSequence(0, rows - 1L)
                .map(number -> Change.upsert(row(schema, number, 0)), SluiceTypes.changes(schema))
                .sinkTo(KuduSink.forChanges(KuduCluster.at(kudu.masters())).build());
        env.execute();
        return schema.table();
    }
}
