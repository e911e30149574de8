package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestInput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One key's changes keep their order in every runtime mode and topology, or the job fails. */
@Tag(LocalFlink.EVERY_FLINK)
class OrderTest extends SinkTestBase {
    private static final String COLUMNS = "id:int32:key,v:int32,version:int32";

    private static Change at(int partition, long offset, Change change) {
        return new Change(change.operation(), change.row(), Origin.kafka("orders", partition, offset));
    }

    @ParameterizedTest
    @CsvSource({"batch,false", "automatic,true"})
    void aBoundedJobAppliesEachKeysLastChange(String mode, boolean versioned) throws Exception {
        TableSchema table = table(COLUMNS);
        List<Change> changes = new ArrayList<>();
        for (int update = 1; update <= 20; update++) {
            for (int id = 0; id < 200; id++) {
                changes.add(upsert(table, id, update, update / 8));
            }
        }
        KuduSinkBuilder<Change> sink = KuduSink.forChanges(cluster);
        if (versioned) {
            IntStream.range(0, 200).forEach(id -> changes.add(upsert(table, id, -1, 0)));
            sink.versionColumn("version");
        }
        StreamExecutionEnvironment env = LocalFlink.environment(2, "execution.runtime-mode=" + mode);
        env.fromData(changes, SluiceTypes.changes(table)).sinkTo(sink.build()).uid("sink");
        env.execute();
        assertThat(rows(table)).hasSize(200).allMatch(row -> row.get(1).equals(20));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aUnionOfTwoTablesReachesBoth(boolean throughOwnShuffle) throws Exception {
        TableSchema orders = table(COLUMNS);
        TableSchema items = table("id:int32:key,name:string");
        StreamExecutionEnvironment env = LocalFlink.environment(2);
        DataStream<Change> both = env.fromData(List.of(upsert(orders, 1, 2, 3)), SluiceTypes.changes(orders))
                .union(env.fromData(List.of(upsert(items, 1, "bolt")), SluiceTypes.changes(items)));
        (throughOwnShuffle ? both.keyBy(Change::table).map(change -> change) : both)
                .sinkTo(KuduSink.forChanges(cluster).build());
        env.execute();
        assertThat(rows(orders)).containsExactly(row(1, 2, 3));
        assertThat(rows(items)).containsExactly(row(1, "bolt"));
    }

    @Test
    void eachTableOfAUnionIsCheckedAtSubmission() {
        TableSchema orders = table(COLUMNS);
        TableSchema absent = schema(COLUMNS);
        StreamExecutionEnvironment env = LocalFlink.environment(2);
        new TestInput<Change>()
                .in(env, SluiceTypes.changes(orders))
                .union(env.fromData(List.of(upsert(absent, 1, 1, 1)), SluiceTypes.changes(absent)))
                .sinkTo(KuduSink.forChanges(cluster).build());
        assertThatThrownBy(env::getStreamGraph).hasStackTraceContaining("has no table '" + absent.table());
    }

    @Test
    void aKeyOnTwoPartitionsFailsTheJobForGood() {
        TableSchema table = table(COLUMNS);
        TestInput<Change> input = new TestInput<Change>()
                .add(at(1, 7, upsert(table, 1, 2, 2)), at(0, 3, upsert(table, 1, 1, 1)))
                .end();
        assertThatThrownBy(
                        job(input, SluiceTypes.changes(table), KuduSink.forChanges(cluster), LocalFlink.restartOnce())
                                ::execute)
                .hasStackTraceContaining("partition 1, offset 7")
                .hasStackTraceContaining("partition 0, offset 3")
                .hasStackTraceContaining("versionColumn");
        assertThat(metrics.sum("numRestarts")).isZero();
    }

    @Test
    void changesThatOvertakeEachOtherOnARoundRobinHopFailTheJob() {
        TableSchema table = table(COLUMNS);
        StreamExecutionEnvironment env = LocalFlink.environment(2);
        env.fromData(
                        IntStream.range(0, 2000)
                                .mapToObj(i -> at(0, i, upsert(table, 1, i, i)))
                                .toList(),
                        SluiceTypes.changes(table))
                .map(change -> change)
                .sinkTo(KuduSink.forChanges(cluster).build());
        assertThatThrownBy(env::execute).hasStackTraceContaining("round-robin");
    }

    @Test
    void aVersionColumnOrAnyOrderAcceptsAKeyOnTwoPartitions() throws Exception {
        TableSchema table = table(COLUMNS);
        write(
                KuduSink.forChanges(cluster).versionColumn("version"),
                at(0, 3, upsert(table, 1, 1, 1)),
                at(1, 7, upsert(table, 1, 2, 2)));
        write(
                KuduSink.forChanges(cluster).anyOrder(),
                at(0, 3, upsert(table, 2, 1, 1)),
                at(1, 7, upsert(table, 2, 1, 1)));
        assertThat(rows(table)).containsExactlyInAnyOrder(row(1, 2, 2), row(2, 1, 1));
    }

    static final class ChangesKeys extends KuduWriter {
        ChangesKeys(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected Change prepare(Change change) {
            return change.withRow(change.row().toBuilder().set("id", 0).build());
        }
    }

    @Test
    void aWriterThatChangesAKeyFailsTheJob() {
        TableSchema table = table(COLUMNS);
        assertThatThrownBy(() -> write(KuduSink.forChanges(cluster).writer(ChangesKeys::new), upsert(table, 1, 1, 1)))
                .hasStackTraceContaining("prepare changed the key (id='1') to (id='0')");
        assertThat(rows(table)).isEmpty();
    }
}
