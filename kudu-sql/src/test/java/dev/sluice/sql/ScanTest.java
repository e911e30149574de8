package dev.sluice.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testkit.LocalFlink;
import dev.sluice.testkit.TestMetrics;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kudu.client.KuduException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag(LocalFlink.EVERY_FLINK)
class ScanTest extends SqlTestBase {
    private static final String DECLARED =
            "id INT NOT NULL, b BOOLEAN, i8 TINYINT, i16 SMALLINT, i64 BIGINT, f FLOAT, d DOUBLE, small DECIMAL(9,2), big DECIMAL(38,10), s STRING, v VARCHAR(3), bin BYTES, dt DATE, ts %s";
    private static final Instant TIME = Instant.parse("2024-03-01T10:00:00.000001Z");
    private static final List<String> PUSHED = List.of(
            "b",
            "NOT b",
            "s IS NULL",
            "small IS NOT NULL",
            "id = 2",
            "id IN (1, 3, 99)",
            "2 < id",
            "i8 >= 127",
            "i16 < 0",
            "i64 <= 9223372036854775807",
            "i64 > 7",
            "i64 BETWEEN 7 AND 8",
            "f > 0.5",
            "f <= 0.5",
            "d >= 1.5",
            "1.5 < d",
            "d >= 1.5e0",
            "d > 1",
            "d = 1.5",
            "d < 1.5",
            "small = 1.5",
            "small <= 9999999.99",
            "small > -9999999.99",
            "big < 0.0000000001",
            "s = ''",
            "s >= ''",
            "s > '\uFFFD'",
            "s IN ('a', 'it''s')",
            "v <= 'abc'",
            "dt < DATE '1970-01-01'",
            "dt >= DATE '9999-12-31'",
            "ts = TIMESTAMP '2024-03-01 10:00:00.000001'",
            "ts > TIMESTAMP '2024-03-01 10:00:00'",
            "ts < TIMESTAMP '1970-01-01 00:00:00'");
    private static final List<String> OTHERS = List.of(
            "id <> 2",
            "id = 1 OR s = 'a'",
            "i8 < 1000",
            "i64 > 7.5",
            "f = 0.1",
            "f > 0.1",
            "d = 0",
            "d >= 0",
            "small > 1.495",
            "v < 'abcd'",
            "s LIKE 'a%'",
            "bin = x'00ff'",
            "s IN ('a', NULL)",
            "ts >= TIMESTAMP '2024-03-01 10:00:00.0000015'");

    private String edgeCases() throws KuduException {
        String table = table(EVERY_TYPE);
        kudu.upsert(
                table,
                Stream.of(
                        row(0, null, null, null, null, null, null, null, null, null, null, null, null, null),
                        row(
                                1,
                                false,
                                -128,
                                -32768,
                                Long.MIN_VALUE,
                                -0f,
                                -0d,
                                new BigDecimal("-9999999.99"),
                                -1,
                                "",
                                "",
                                new byte[0],
                                LocalDate.of(1, 1, 1),
                                Instant.EPOCH.minusNanos(1000)),
                        row(
                                2,
                                true,
                                127,
                                32767,
                                Long.MAX_VALUE,
                                Float.NaN,
                                Double.NaN,
                                new BigDecimal("9999999.99"),
                                new BigDecimal("1e27"),
                                "😀",
                                "abc",
                                new byte[] {0, -1},
                                LocalDate.of(9999, 12, 31),
                                TIME),
                        row(
                                3,
                                true,
                                0,
                                0,
                                7,
                                0.1f,
                                1.5,
                                1.5,
                                new BigDecimal("1e-10"),
                                "a",
                                "螺丝钉",
                                new byte[] {0},
                                LocalDate.EPOCH,
                                TIME.minusNanos(1000)),
                        row(
                                4,
                                false,
                                1,
                                -1,
                                8,
                                0.5f,
                                0d,
                                1.49,
                                0,
                                "it's",
                                "ab",
                                new byte[] {1},
                                LocalDate.of(1969, 12, 31),
                                TIME.plusNanos(1000))));
        return table;
    }

    @Test
    @Tag("slow")
    void eachFilterGivesWhatFlinkGivesWithoutPushdown() throws Exception {
        session(1, "execution.runtime-mode=batch", "table.local-time-zone=Asia/Kolkata");
        String table = edgeCases();
        declare("t", DECLARED.formatted("TIMESTAMP(6)"), table);
        declare("coarse", DECLARED.formatted("TIMESTAMP(3)"), table);
        declare("zoned", DECLARED.formatted("TIMESTAMP_LTZ(6)"), table);

        assertSameRows("t", Stream.concat(PUSHED.stream(), OTHERS.stream()).toList());
        assertSameRows("coarse", List.of("ts = TIMESTAMP '2024-03-01 10:00:00'"));
        assertSameRows(
                "zoned",
                List.of(
                        "ts > TIMESTAMP '2024-03-01 15:30:00'",
                        "ts > CAST(TIMESTAMP '2024-03-01 15:30:00' AS TIMESTAMP_LTZ(6))"));
        assertThat(sql.explainSql(unionOf("t", PUSHED))).doesNotContain("filter=[]");
    }

    /** A condition in the select list is never pushed down. */
    private void assertSameRows(String table, List<String> conditions) throws Exception {
        List<List<Object>> expected = new ArrayList<>();
        for (List<Object> verdicts : query("SELECT %s, id FROM %s".formatted(String.join(", ", conditions), table))) {
            IntStream.range(0, conditions.size())
                    .filter(i -> Boolean.TRUE.equals(verdicts.get(i)))
                    .forEach(i -> expected.add(row(conditions.get(i), verdicts.get(conditions.size()))));
        }
        assertThat(query(unionOf(table, conditions)).stream()
                        .map(found -> row(conditions.get((Integer) found.get(0)), found.get(1))))
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(expected);
    }

    private static String unionOf(String table, List<String> conditions) {
        return IntStream.range(0, conditions.size())
                .mapToObj(i -> "SELECT %d, id FROM %s WHERE %s".formatted(i, table, conditions.get(i)))
                .collect(joining(" UNION ALL "));
    }

    @Test
    void everyTypeGoesBothWays() throws Exception {
        String from = edgeCases();
        run("CREATE TABLE k.db.%s_copy (%s, PRIMARY KEY (id) NOT ENFORCED)"
                .formatted(from, DECLARED.formatted("TIMESTAMP(6)")));
        run("INSERT INTO k.db.%1$s_copy SELECT * FROM k.db.%1$s".formatted(from));

        assertThat(cluster.schemas().schemaOf(from + "_copy").columns())
                .isEqualTo(cluster.schemas().schemaOf(from).columns());
        assertThat(kudu.rows(from + "_copy").stream().map(cells -> Arrays.deepToString(cells.toArray())))
                .containsExactlyInAnyOrderElementsOf(kudu.rows(from).stream()
                        .map(cells -> Arrays.deepToString(cells.toArray()))
                        .toList());
        assertThat(query("SELECT ts, v, dt, big FROM k.db.%s WHERE id = 3".formatted(from)))
                .containsExactly(
                        row(LocalDateTime.of(2024, 3, 1, 10, 0), "螺丝钉", LocalDate.EPOCH, new BigDecimal("1e-10")));
    }

    @Test
    void projectionAndLimitReachKudu() throws Exception {
        TestMetrics metrics = new TestMetrics();
        session(1, "execution.runtime-mode=batch", metrics.setting());
        String table = table("id:int32:key,name:string");
        kudu.upsert(table, IntStream.range(0, 1000).mapToObj(i -> row(i, "n")));
        String select = "SELECT name FROM k.db.%s LIMIT 3".formatted(table);

        assertThat(sql.explainSql(select)).contains("project=[name]", "limit=[3]");
        assertThat(query(select)).containsExactly(row("n"), row("n"), row("n"));
        assertThat(metrics.sum("numRecordsIn")).isLessThan(100);
        assertThat(query("SELECT COUNT(*) FROM k.db." + table)).containsExactly(row(1000L));
    }
}
