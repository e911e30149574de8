package dev.sluice.sink;

import dev.sluice.core.Change;
import dev.sluice.core.ColumnType;
import dev.sluice.core.PackedRow;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeSet;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorAttributesBuilder;
import org.apache.flink.streaming.api.operators.sorted.state.BatchExecutionKeyedStateBackend;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Drops each change that is older than one already seen for its key. */
final class VersionFilter extends AbstractStreamOperator<Change> implements OneInputStreamOperator<Change, Change> {
    private static final long serialVersionUID = 1L;

    private final String column;
    private final Duration retention;
    private transient ValueState<BigDecimal> newest;

    /** Takes the state's place in a batch job, where Flink keeps only the current key's state and makes no checkpoints. */
    private transient @Nullable Map<Object, BigDecimal> newestInBatch;

    private transient Counter dropped;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    VersionFilter(String column, Duration retention) {
        this.column = column;
        this.retention = retention;
    }

    /** Returns the table and key as text. Savepoints hold it, so it may never change. */
    static String keyOf(Change change) {
        return change.table() + keyCellsOf(change.row());
    }

    /** Returns the key as text that depends neither on the columns' order nor on their width. */
    static String keyCellsOf(PackedRow row) {
        StringBuilder key = new StringBuilder();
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

    /** Keeps Flink from sorting the input of a batch job, which would shuffle changes of equal versions. */
    @Override
    public OperatorAttributes getOperatorAttributes() {
        return new OperatorAttributesBuilder().setInternalSorterSupported(true).build();
    }

    @Override
    public void open() {
        newestInBatch = getKeyedStateBackend() instanceof BatchExecutionKeyedStateBackend ? new HashMap<>() : null;
        ValueStateDescriptor<BigDecimal> state = new ValueStateDescriptor<>("newest-version-v1", Types.BIG_DEC);
        state.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
        newest = getRuntimeContext().getState(state);
        dropped = getRuntimeContext().getMetricGroup().counter("staleChanges");
    }

    @Override
    public void processElement(StreamRecord<Change> element) throws IOException {
        PackedRow row = element.getValue().row();
        int index = row.schema().find(column);
        // A change without a version goes on, for the writer to refuse as a bad row.
        if (index >= 0
                && row.hasValue(index)
                && canOrder(row.schema().column(index).type())) {
            BigDecimal version =
                    row.get(index) instanceof BigDecimal decimal ? decimal : BigDecimal.valueOf(row.getLong(index));
            BigDecimal seen = newestInBatch == null ? newest.value() : newestInBatch.get(getCurrentKey());
            if (seen != null && version.compareTo(seen) < 0) {
                dropped.inc();
                return;
            }
            if (newestInBatch == null) {
                newest.update(version);
            } else {
                newestInBatch.put(getCurrentKey(), version);
            }
        }
        output.collect(element);
    }
}
