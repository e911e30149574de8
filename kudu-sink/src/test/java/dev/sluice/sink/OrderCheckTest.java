package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OrderCheckTest {
    private static final TableSchema TABLE = TableSchema.parse("orders", "id:int64:key");

    private static Change change(long id, Origin origin) {
        return new Change(Operation.UPSERT, PackedRow.of(TABLE, id), origin);
    }

    /** There are more keys than the check remembers, and only each key's own offsets rise. */
    @Test
    void keysThatKeepTheirPartitionAndOrderAreNeverBlamedAndASpreadFeedStillIs() {
        OrderCheck check = new OrderCheck();
        Random random = new Random(1);
        long[] offsets = random.longs(400_000, 0, 1 << 30).toArray();
        for (int i = 0; i < 1_000_000; i++) {
            int id = random.nextInt(offsets.length);
            check.check(change(id, Origin.kafka("orders", id % 7, offsets[id]++)));
        }
        assertThatThrownBy(() -> IntStream.range(0, 50)
                        .forEach(id -> check.check(change(id, Origin.kafka("orders", 7, offsets[id])))))
                .hasStackTraceContaining("no order between partitions");
    }

    @Test
    void distinctKeysAndTablesAreNotTakenForOneAnother() {
        OrderCheck check = new OrderCheck();
        TableSchema decimals = TableSchema.parse("decimals", "id:decimal(18,0):key");
        List<PackedRow> rows = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            rows.add(PackedRow.of(decimals, new BigDecimal(i)));
            // The two names have one String.hashCode.
            for (String table : List.of("Aa", "BB")) {
                rows.add(PackedRow.of(TableSchema.parse(table, "id1:int32:key,id2:int32:key"), i / 100, i % 100));
            }
        }
        assertThatNoException()
                .isThrownBy(() -> IntStream.range(0, rows.size())
                        .forEach(i ->
                                check.check(new Change(Operation.UPSERT, rows.get(i), Origin.kafka("orders", i, 0)))));
    }

    @Test
    void theLinesOfOneMessageHaveAnOrderButTopicsAndFilesHaveNone() {
        OrderCheck check = new OrderCheck();
        check.check(change(1, Origin.kafka("snapshot", 3, 90)));
        check.check(change(1, Origin.of("b.csv").atLine(9)));
        check.check(change(1, Origin.of("b.csv").atLine(1)));
        check.check(change(1, Origin.kafka("orders", 0, 5).atLine(2)));
        check.check(change(1, Origin.kafka("orders", 0, 5).atLine(2)));
        assertThatThrownBy(
                        () -> check.check(change(1, Origin.kafka("orders", 0, 5).atLine(1))))
                .hasStackTraceContaining(
                        "offset 5, line 1 reached the sink after one from topic orders, partition 0, offset 5, line 2");
    }
}
