package dev.sluice.sink;

import dev.sluice.core.Change;
import dev.sluice.core.ColumnType;
import dev.sluice.core.PackedRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HexFormat;
import java.util.TreeSet;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Drops each change that is older than one already seen for its key. */
final class VersionFilter extends KeyedProcessFunction<String, Change, Change> {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final Duration retention;
    private transient ValueState<BigDecimal> newest;
    private transient Counter dropped;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    VersionFilter(String column, Duration retention) {
        this.column = column;
        this.retention = retention;
    }

    /** Returns the table and key as text. Savepoints hold it, so it may never change. */
    static String keyOf(Change change) {
        PackedRow row = change.row();
        StringBuilder key = new StringBuilder(change.table());
        for (String name : new TreeSet<>(row.schema().keyNames())) {
            Object value = row.get(name);
            String text = value instanceof byte[] bytes
                    ? HexFormat.of().formatHex(bytes)
                    : value instanceof BigDecimal decimal
                            ? decimal.stripTrailingZeros().toPlainString()
                            : String.valueOf(value);
            key.append('|').append(text.length()).append(':').append(text);
        }
        return key.toString();
    }

    static boolean canOrder(ColumnType type) {
        return type.isInteger()
                || type == ColumnType.DECIMAL
                || type == ColumnType.DATE
                || type == ColumnType.TIMESTAMP;
    }

    @Override
    public void open(OpenContext context) {
        ValueStateDescriptor<BigDecimal> state = new ValueStateDescriptor<>("newest-version-v1", Types.BIG_DEC);
        state.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
        newest = getRuntimeContext().getState(state);
        dropped = getRuntimeContext().getMetricGroup().counter("staleChanges");
    }

    @Override
    public void processElement(Change change, Context context, Collector<Change> out) throws IOException {
        PackedRow row = change.row();
        int index = row.schema().find(column);
        // A change without a version goes on, for the writer to refuse as a bad row.
        if (index >= 0
                && row.hasValue(index)
                && canOrder(row.schema().column(index).type())) {
            BigDecimal version =
                    row.get(index) instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(row.getLong(index));
            BigDecimal seen = newest.value();
            if (seen != null && version.compareTo(seen) < 0) {
                dropped.inc();
                return;
            }
            newest.update(version);
        }
        out.collect(change);
    }
}
