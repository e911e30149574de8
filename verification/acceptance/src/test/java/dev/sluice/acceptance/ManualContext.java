package dev.sluice.acceptance;

import dev.sluice.core.Change;
import dev.sluice.core.PackedRow;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.testkit.LocalFlink;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;
import org.apache.flink.util.OutputTag;

/** The names that the manual's Java takes as given, with a little data behind each. */
@SuppressWarnings("unused") // The manual's blocks read the fields.
public class ManualContext {
    public record Event(String userId) {}

    public record User(String name) {}

    public record Enriched(Event event, User user) {}

    public record Visit(long id) {}

    public record Order(String tenant) {}

    static final TableSchema ITEMS = TableSchema.parse("items", "id:int64:key,name:string,price:decimal(9,2)");

    /** The variables that the block has declared, by name. */
    final Map<String, Object> declared = new HashMap<>();

    final StreamExecutionEnvironment env = LocalFlink.environment(1);
    final Configuration settings = Configuration.fromMap(Map.of("users.refresh-interval", "50 ms"));
    final OutputTag<Event> unknownUsers = new OutputTag<>("unknown", Types.POJO(Event.class));
    final RowType rowType = RowType.of(
            new LogicalType[] {new VarCharType(VarCharType.MAX_LENGTH), new IntType()}, new String[] {"id", "level"});

    final DataStream<Change> changes = env.fromData(
            SluiceTypes.changes(ITEMS), Change.upsert(PackedRow.of(ITEMS, 7, "bolt", new BigDecimal("0.25"))));
    final DataStream<Visit> visits = env.fromData(new Visit(1));
    final DataStream<Row> rows = env.fromData(Types.ROW(Types.LONG), Row.of(2L));
    final DataStream<String> lines = env.fromData("error 1", "info 2", "other");
    final DataStream<Event> events = env.fromData(new Event("u1"), new Event("u9"));
    final DataStream<RowData> rowData =
            env.fromData(InternalTypeInfo.of(rowType), GenericRowData.of(StringData.fromString("u3"), 3));

    KuduCluster kudu;

    /** Runs the block, if it is made of statements. */
    void run() throws Exception {}

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    final <T> T variable(String name) {
        return (T) declared.get(name);
    }
}
