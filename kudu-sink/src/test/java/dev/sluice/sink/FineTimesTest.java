package dev.sluice.sink;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.TableSchema;
import java.time.Instant;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class FineTimesTest extends SinkTestBase {
    private static final Instant FINE = Instant.parse("2024-03-01T16:00:01.604805399Z");
    private static final Instant CUT = Instant.parse("2024-03-01T16:00:01.604805Z");

    public record Visit(int id, Instant at) {}

    @Test
    void aTimeFinerThanKudusIsCutOnlyOnRequest() throws Exception {
        TableSchema table = table("id:int32:key,at:timestamp");
        TypeInformation<Visit> visits = TypeInformation.of(Visit.class);

        write(
                List.of(new Visit(1, FINE)),
                visits,
                KuduSink.forType(cluster, table.table(), Visit.class).deadLetters(letters));
        write(
                List.of(new Visit(2, FINE), new Visit(3, null)),
                visits,
                KuduSink.forType(cluster, table.table(), Visit.class).cutFractions());
        write(
                List.of(Row.of(4, FINE)),
                Types.ROW(Types.INT, Types.INSTANT),
                KuduSink.forRows(cluster, table.table()).cutFractions());

        assertThat(letters.read()).singleElement().asString().contains("cutFractions()");
        assertThat(rows(table)).containsExactlyInAnyOrder(row(2, CUT), row(3, null), row(4, CUT));
    }
}
