package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.NewTable;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.RowQuery;
import dev.sluice.kudu.internal.Scans;
import dev.sluice.kudu.internal.TableHandle;
import dev.sluice.testkit.Names;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.PartialRow;
import org.junit.jupiter.api.Test;

/** When an incremental refresh must become a full one. */
class LoaderTest extends DimensionTestBase {
    private Loader loader;
    private Loader.Load last;

    private void loadFirst() throws Exception {
        write(user(1, "ann"), user(200, "bob"));
        Definition definition =
                dimension(Placement.SHARED).incrementalByDiffScan().build().definition;
        loader = new Loader(definition, hash -> true, new MemoryAccount(definition));
        last = loader.load(null);
        assertThat(refresh(false)).hasSize(2);
    }

    private List<PackedRow> refresh(boolean expectFull) throws Exception {
        last = loader.load(last);
        assertThat(last.full()).isEqualTo(expectFull);
        List<PackedRow> rows = new ArrayList<>();
        last.snapshot().forEachChangeSince(null, (row, deleted) -> rows.add(row));
        return rows;
    }

    @Test
    void anAlteredDroppedOrRecreatedTableIsLoadedInFull() throws Exception {
        loadFirst();
        kudu.client().alterTable(table.table(), new AlterTableOptions().addColumn("level", Type.INT32, 7));
        assertThat(refresh(true)).map(row -> row.get("level")).containsExactly(7, 7);

        Schema columns = kudu.client().openTable(table.table()).getSchema();
        PartialRow from = columns.newPartialRow();
        from.addLong("id", 100);
        kudu.client()
                .alterTable(table.table(), new AlterTableOptions().dropRangePartition(from, columns.newPartialRow()));
        assertThat(refresh(true)).map(row -> row.get("name")).containsExactly("ann");

        kudu.client().deleteTable(table.table());
        create(table.table());
        write(user(5, "eve"));
        assertThat(refresh(true)).map(row -> row.get("name")).containsExactly("eve");
    }

    @Test
    void expiredHistoryCausesAFullLoad() throws Exception {
        loadFirst();
        write(user(2, "cat"));
        kudu.client()
                .alterTable(
                        table.table(),
                        new AlterTableOptions().alterExtraConfigs(Map.of("kudu.table.history_max_age_sec", "1")));
        Thread.sleep(1500);
        assertThat(refresh(true)).hasSize(3);
    }

    @Test
    void eachFilterKeepsTheSameRowsHereAsInKudu() throws Exception {
        table = cluster.createIfAbsent(
                NewTable.of(
                        TableSchema.parse(
                                Names.unique("types"),
                                "id:int64:key,b:bool,i:int8,f:float,d:double,m:decimal(20,2),s:string,v:varchar(3),bin:binary,day:date,at:timestamp")));
        Definition whole = dimension(Placement.SHARED).build().definition;
        List<PackedRow> rows = List.of(
                PackedRow.of(
                        table,
                        1,
                        false,
                        -128,
                        -1.5f,
                        -0.5,
                        -1,
                        "",
                        "a",
                        new byte[] {1},
                        LocalDate.of(1, 1, 1),
                        Instant.EPOCH.minusSeconds(1)),
                PackedRow.of(
                        table,
                        2,
                        true,
                        0,
                        0f,
                        0.0,
                        0.25,
                        "\uFFFD",
                        "é",
                        new byte[] {-1},
                        LocalDate.of(1582, 10, 10),
                        Instant.EPOCH),
                PackedRow.of(
                        table,
                        3,
                        true,
                        127,
                        2f,
                        1e300,
                        1e17,
                        "😀",
                        "z",
                        new byte[] {},
                        LocalDate.of(9999, 12, 31),
                        Instant.EPOCH.plusSeconds(1)),
                PackedRow.of(table, Arrays.copyOf(new Object[] {4}, table.size())),
                PackedRow.of(table, Arrays.copyOf(new Object[] {5, null, null, Float.NaN, Double.NaN}, table.size())));
        write(rows);
        assertThat(new Loader(whole, hash -> true, new MemoryAccount(whole))
                        .load(null)
                        .snapshot()
                        .rows())
                .isEqualTo(5);
        try (KuduConnection connection = new KuduConnection(cluster)) {
            TableHandle opened = connection.handleOf(table.table());
            for (String column : table.names()) {
                for (PackedRow sample : rows.subList(0, 3)) {
                    Object value = sample.get(column);
                    for (KuduFilter filter : List.of(
                            KuduFilter.equalTo(column, value),
                            KuduFilter.lessThan(column, value),
                            KuduFilter.atMost(column, value),
                            KuduFilter.greaterThan(column, value),
                            KuduFilter.atLeast(column, value),
                            KuduFilter.in(column, value, rows.get(0).get(column)),
                            KuduFilter.isNull(column),
                            KuduFilter.isNotNull(column))) {
                        List<PackedRow> scanned = new ArrayList<>();
                        Scans.read(
                                Scans.of(opened),
                                opened,
                                new RowQuery(table, List.of(filter)),
                                (row, deleted) -> scanned.add(row));
                        assertThat(scanned)
                                .as("%s", filter)
                                .hasSameElementsAs(rows.stream()
                                        .filter(filter.toTest(table))
                                        .toList());
                    }
                }
            }
        }
    }
}
