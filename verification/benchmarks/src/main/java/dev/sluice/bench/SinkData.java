package dev.sluice.bench;

import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.RowResult;
import org.jspecify.annotations.Nullable;

/** An endless series of rows, each a function of its number. A wide table's cells are null half of the time. */
record SinkData(long seed, int columns, boolean skewed) implements Serializable {

    private static final Duration SCAN_TIMEOUT = Duration.ofMinutes(10);

    private static final int SKEWED_KEYS = 100_000;
    private static final double LOG_KEYS = Math.log(SKEWED_KEYS);
    private static final List<ColumnType> TYPES = List.of(
            ColumnType.STRING,
            ColumnType.INT32,
            ColumnType.DOUBLE,
            ColumnType.STRING,
            ColumnType.INT64,
            ColumnType.BOOL);
    private static final String[] WORDS = IntStream.range(0, 4096)
            .mapToObj(i -> Long.toString(Trial.scramble(0, i) >>> (1 + i % 32), 36))
            .toArray(String[]::new);

    /** The narrow table's row as a Java record. */
    public record Narrow(long id, long seq, String c2, int c3, double c4, String c5, long c6, boolean c7) {}

    TableSchema schema(String table) {
        return TableSchema.of(
                table,
                IntStream.range(0, columns)
                        .mapToObj(i -> i == 0
                                ? Column.of("id", ColumnType.INT64).asKey()
                                : i == 1 ? Column.of("seq", ColumnType.INT64) : Column.of("c" + i, typeOf(i)))
                        .toList());
    }

    TypeInformation<Row> rowType() {
        TableSchema schema = schema("");
        return Types.ROW_NAMED(
                schema.names().toArray(String[]::new),
                schema.columns().stream()
                        .map(column -> TypeInformation.of(column.type().javaClass()))
                        .toArray(TypeInformation<?>[]::new));
    }

    /** Skewed keys are log-uniform. Unique ones come in no order. */
    long key(long number) {
        long bits = Trial.scramble(seed, number);
        return skewed ? (long) Math.exp((bits >>> 11) * 0x1p-53 * LOG_KEYS) : bits;
    }

    @Nullable
    Object cell(long number, int column) {
        if (column < 2) {
            return column == 0 ? key(number) : number;
        }
        long bits = Trial.scramble(seed + column, number);
        if (columns > 8 && bits < 0) {
            return null;
        }
        return switch (typeOf(column)) {
            case STRING -> WORDS[(int) bits & (WORDS.length - 1)];
            case INT32 -> (int) bits;
            case DOUBLE -> (bits & 0xFFFFF) / 100.0;
            case BOOL -> (bits & 1) == 1;
            default -> bits;
        };
    }

    Row row(long number) {
        Row row = new Row(columns);
        for (int i = 0; i < columns; i++) {
            row.setField(i, cell(number, i));
        }
        return row;
    }

    RowBuilder fill(long number, RowBuilder row) {
        for (int i = 0; i < columns; i++) {
            row.set(i, cell(number, i));
        }
        return row;
    }

    Narrow narrow(long number) {
        Row row = row(number);
        return new Narrow(
                row.getFieldAs(0),
                row.getFieldAs(1),
                row.getFieldAs(2),
                row.getFieldAs(3),
                row.getFieldAs(4),
                row.getFieldAs(5),
                row.getFieldAs(6),
                row.getFieldAs(7));
    }

    /** Counts the rows that are absent, stale or different, after the first {@code written} were upserted in order. */
    long wrongRows(KuduClient client, String table, long written, int checkedColumns) throws KuduException {
        long[] newest = new long[SKEWED_KEYS];
        Arrays.fill(newest, -1);
        for (long number = 0; skewed && number < written; number++) {
            newest[(int) key(number)] = number;
        }
        long expected =
                skewed ? Arrays.stream(newest).filter(number -> number >= 0).count() : written;
        long right = 0;
        long found = 0;
        for (RowResult row : client.newScannerBuilder(client.openTable(table))
                .setProjectedColumnIndexes(
                        IntStream.range(0, checkedColumns).boxed().toList())
                .scanRequestTimeout(SCAN_TIMEOUT.toMillis())
                .build()) {
            long number = row.getLong(1);
            boolean current = skewed ? newest[(int) row.getLong(0)] == number : number < written;
            right += current
                            && IntStream.range(0, checkedColumns)
                                    .allMatch(i -> Objects.equals(row.getObject(i), cell(number, i)))
                    ? 1
                    : 0;
            found++;
        }
        return Math.max(expected, found) - right;
    }

    private static ColumnType typeOf(int column) {
        return TYPES.get((column - 2) % TYPES.size());
    }
}
