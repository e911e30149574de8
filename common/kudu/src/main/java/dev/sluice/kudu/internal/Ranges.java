package dev.sluice.kudu.internal;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.util.HexFormat;
import java.util.List;
import org.apache.kudu.Schema;
import org.apache.kudu.client.LocatedTablet;

/** The values of a table's range columns that its partitions cover. Immutable. */
final class Ranges {
    /** Kudu's encoded keys, in hexadecimal because text is comparable and keeps their order. */
    private final RangeSet<String> covered = TreeRangeSet.create();

    private final TableSchema table;
    private final List<String> columns;

    Ranges(TableSchema table, List<String> columns, List<LocatedTablet> tablets) {
        this.table = table;
        this.columns = columns;
        for (LocatedTablet tablet : tablets) {
            String start = HexFormat.of().formatHex(tablet.getPartition().getRangeKeyStart());
            String end = HexFormat.of().formatHex(tablet.getPartition().getRangeKeyEnd());
            covered.add(end.isEmpty() ? Range.atLeast(start) : Range.closedOpen(start, end));
        }
    }

    boolean coverEveryRowWith(PackedRow cells) {
        return covered.encloses(Range.atLeast(""))
                || (!columns.isEmpty()
                        && cells.schema().names().containsAll(columns)
                        && covered.contains(encode(cells)));
    }

    /** A range key is encoded as a primary key of just the range columns would be, and only that encoder is public. */
    private String encode(PackedRow cells) {
        TableSchema keySchema = table.project(columns);
        RowBuilder key = new RowBuilder(keySchema);
        for (int i = 0; i < columns.size(); i++) {
            key.copy(i, cells, cells.schema().indexOf(columns.get(i)));
        }
        Schema kuduSchema = new Schema(keySchema.columns().stream()
                .map(column -> KuduTypes.toKudu(column).build())
                .toList());
        return HexFormat.of()
                .formatHex(new RowEncoder(kuduSchema).encodeKey(key.build()).encodePrimaryKey());
    }
}
