package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestInput;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.Test;

class BadRowTest extends SinkTestBase {
    @Test
    void eachKindOfBadRowIsNamedAndItsNeighboursLand() throws Exception {
        TableSchema table = cluster.createIfAbsent(
                NewTable.of(schema("id:string:key,n:int8:required,text:string")).rangePartition("id", "a", "t"));
        TableSchema loose = TableSchema.parse(table.table(), "text:string,id:string:key,n:string");
        TableSchema wider = TableSchema.parse(table.table(), "id:string:key,n:int64");
        write(
                KuduSink.forChanges(cluster).deadLetters(letters),
                upsert(table, "a", 1, "before"),
                upsert(loose, "x", "b", "one"),
                upsert(table, "c", null, "x"),
                upsert(table, "d", 1, "x".repeat(70_000)),
                upsert(table, "e".repeat(20_000), 1, "x"),
                upsert(table, "z", 1, "x"),
                upsert(wider, "f", 300),
                upsert(table, null, 1, "x"),
                upsert(wider, "g", 2));
        assertThat(rows(table)).containsExactlyInAnyOrder(row("a", (byte) 1, "before"), row("g", (byte) 2, null));
        List<String> reasons = letters.read().stream().map(DeadLetter::reason).toList();
        assertThat(reasons).hasSize(7).allMatch(reason -> reason.startsWith("table '" + table.table() + "', key (id="));
        assertThat(String.join("\n", reasons))
                .contains(
                        "(id='b'): column 'n' (int8): 'one' has class String",
                        "(id='c'): column 'n' (int8): null is not allowed",
                        "takes 70000 bytes",
                        "encoded primary key too large",
                        "(id='z'): no range partition holds its [id]",
                        "'300' is out of range",
                        "(id=null): column 'id'");
    }

    @Test
    void aRowThatTheServerRefusesFailsTheJobByDefault() {
        TableSchema table =
                cluster.createIfAbsent(NewTable.of(schema("id:int32:key")).rangePartition("id", 0, 10));
        assertThatThrownBy(() -> write(KuduSink.forChanges(cluster), upsert(table, 1), upsert(table, 10)))
                .hasStackTraceContaining("key (id='10'): no range partition");
    }

    @Test
    void tooManyBadRowsFailTheJob() {
        TableSchema table = table("id:int32:key,n:int32:required");
        assertThatThrownBy(() -> write(
                        KuduSink.forChanges(cluster).deadLetters(letters, new ErrorBudget(1, Duration.ofHours(1))),
                        upsert(table, 1, null),
                        upsert(table, 1, null)))
                .hasStackTraceContaining("error budget of 1");
    }

    @Test
    void deadLettersAreDurableWhenASavepointCompletes() throws Exception {
        TableSchema table = table("id:int32:key,n:int32:required");
        JobClient job = job(
                        new TestInput<Change>().add(upsert(table, 1, null)),
                        SluiceTypes.changes(table),
                        KuduSink.forChanges(cluster)
                                .flushInterval(Duration.ofHours(1))
                                .deadLetters(letters))
                .executeAsync();
        LocalFlink.awaitWhileRunning(job, "the row is refused", () -> metrics.sum("deadLetters") == 1);
        job.triggerSavepoint(folder.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
        assertThat(letters.read()).hasSize(1);
        LocalFlink.cancel(job);
    }

    public record Item(int id, String colour) {}

    @Test
    void unfitTablesAreRefusedBeforeTheJobStarts() throws KuduException {
        TableSchema table = table("id:int32:key,name:string:required");
        String serial = Names.unique("serial");
        kudu.client()
                .createTable(
                        serial,
                        new Schema(List.of(new ColumnSchema.ColumnSchemaBuilder("id", Type.INT32)
                                .nonUniqueKey(true)
                                .build())),
                        new CreateTableOptions().addHashPartitions(List.of("id"), 2));

        assertRefused(
                TableSchema.parse(table.table().toUpperCase(Locale.ROOT), "id:int32:key"),
                "has no table",
                "Similar names: [" + table.table());
        assertRefused(TableSchema.parse(table.table(), "id:int32:key,colour:string"), "no column 'colour'");
        assertRefused(TableSchema.parse(table.table(), "id:int32,name:string:key"), "have the key [name]");
        assertRefused(TableSchema.parse(serial, "id:int32:key"), "non-unique primary key");
        assertThatThrownBy(() -> job(
                                new TestInput<>(),
                                Types.POJO(Item.class),
                                KuduSink.forType(cluster, table.table(), Item.class))
                        .getExecutionPlan())
                .hasMessageContaining("no column 'colour'");
        assertThatThrownBy(() -> job(
                                new TestInput<>(),
                                Types.ROW_NAMED(new String[] {"id"}, Types.INT),
                                KuduSink.forRows(cluster, table.table()))
                        .getExecutionPlan())
                .hasMessageContaining("needs column 'name'");
    }

    private void assertRefused(TableSchema schema, String... message) {
        assertThatThrownBy(() -> job(new TestInput<>(), SluiceTypes.changes(schema), KuduSink.forChanges(cluster))
                        .getExecutionPlan())
                .hasMessageContainingAll(message);
    }
}
