package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.testkit.LocalFlink;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag(LocalFlink.EVERY_FLINK)
class HookContractTest extends SinkTestBase {
    private static final Queue<String> EVENTS = new ConcurrentLinkedQueue<>();
    private static final Queue<Flush> FLUSHES = new ConcurrentLinkedQueue<>();

    private static void judge(String name) throws IOException {
        if (name.equals("bad")) {
            throw new BadInputException("a bad name");
        }
        if (name.equals("outage")) {
            throw new IOException("the registry is down");
        }
    }

    private static final class Mapper implements ChangeMapper<Message> {
        @Override
        public void onOpen(HookContext context) {
            EVENTS.add("open " + context.subtask());
        }

        @Override
        public void map(Message input, RowBuilder row, Collector<Change> out) throws IOException {
            judge(input.toString());
            out.collect(Change.upsert(row.set("name", input.toString()).build()));
        }

        @Override
        public void onClose() {
            EVENTS.add("close");
        }
    }

    private static final class Writer extends KuduWriter {
        Writer(Setup setup) throws IOException {
            super(setup);
        }

        @Override
        protected void onOpen(HookContext context) {
            EVENTS.add("open " + context.subtask());
        }

        @Override
        protected Change prepare(Change change) throws IOException {
            judge(change.row().getString("name"));
            return change;
        }

        @Override
        protected void onFlushed(Flush flush) {
            FLUSHES.add(flush);
        }

        @Override
        protected void onClose() {
            EVENTS.add("close");
        }
    }

    @BeforeEach
    void reset() {
        EVENTS.clear();
        FLUSHES.clear();
    }

    private void write(boolean byMapper, TableSchema table, String... names) throws Exception {
        Configuration settings = Configuration.fromMap(
                Map.of("dead-letters.folder", folder.resolve("letters").toString()));
        List<Message> messages = IntStream.range(0, names.length)
                .mapToObj(i -> new Message(names[i].getBytes(UTF_8), Origin.kafka("names", 0, i)))
                .toList();
        if (byMapper) {
            write(
                    messages,
                    SluiceTypes.messages(),
                    KuduSink.forMapper(cluster, table.table(), new Mapper()).configure(settings));
        } else {
            write(
                    messages.stream()
                            .map(name ->
                                    new Change(Operation.UPSERT, PackedRow.of(table, name.toString()), name.origin()))
                            .toList(),
                    SluiceTypes.changes(),
                    KuduSink.forChanges(cluster).writer(Writer::new).configure(settings));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHookIsOpenedAndClosedAndOnlyBadInputIsALetter(boolean byMapper) throws Exception {
        TableSchema table = table("name:string:key");
        write(byMapper, table, "a", "bad", "c");
        // A mapper has its input's parallelism, and a writer the job's.
        assertThat(EVENTS)
                .containsExactlyInAnyOrderElementsOf(
                        byMapper ? List.of("open 0", "close") : List.of("open 0", "open 1", "close", "close"));
        EVENTS.clear();

        assertThatThrownBy(() -> write(byMapper, table, "outage"))
                .hasStackTraceContaining("the registry is down. If the input itself is at fault");
        assertThat(EVENTS).contains("close");
        assertThat(rows(table)).containsExactlyInAnyOrder(row("a"), row("c"));
        assertThat(letters.read()).map(DeadLetter::origin).containsExactly(Origin.kafka("names", 0, 1));
    }

    @Test
    void aFlushKnowsItsTablesAndTheLastOriginOfEachPartition() throws Exception {
        TableSchema one = table("name:string:key");
        TableSchema other = table("name:string:key");
        StreamExecutionEnvironment env = LocalFlink.environment(1);
        env.fromData(
                        SluiceTypes.changes(),
                        new Change(Operation.UPSERT, PackedRow.of(one, "a"), Origin.kafka("t", 0, 5)),
                        new Change(Operation.UPSERT, PackedRow.of(other, "b"), Origin.kafka("t", 1, 9)),
                        new Change(Operation.UPSERT, PackedRow.of(one, "a"), Origin.kafka("t", 0, 6)),
                        upsert(one, "c"))
                .sinkTo(KuduSink.forChanges(cluster)
                        .writer(Writer::new)
                        .flushInterval(Duration.ofHours(1))
                        .build());
        env.execute();

        assertThat(FLUSHES).singleElement().satisfies(flush -> {
            assertThat(flush.changesByTable()).isEqualTo(Map.of(one.table(), 3L, other.table(), 1L));
            assertThat(flush.lastOrigins()).containsExactly(Origin.kafka("t", 0, 6), Origin.kafka("t", 1, 9));
        });
    }

    @Test
    void anOptionSetsTheSizeOfABatch() throws Exception {
        TableSchema table = table("name:string:key");
        KuduSinkBuilder<Change> sink = KuduSink.forChanges(cluster)
                .writer(Writer::new)
                .configure(Configuration.fromMap(Map.of("kudu.max-batch-rows", "2", "kudu.flush-interval", "1 h")));
        write(sink, IntStream.range(0, 20).mapToObj(i -> upsert(table, "n" + i)).toArray(Change[]::new));

        assertThat(FLUSHES).hasSizeGreaterThanOrEqualTo(10).allMatch(flush -> flush.rows() <= 2);
    }
}
