package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.kudu.KuduCluster;
import java.io.Serializable;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * What {@link KuduDimensionBuilder} hands to each subtask.
 *
 * @param id tells the subtasks of one TaskManager that they mean the same dimension
 * @param maxBytes 0 for the default limit
 */
record Definition(
        UUID id,
        String uid,
        KuduCluster kudu,
        Selection selection,
        Placement placement,
        Refresh refresh,
        @Nullable Incremental incremental,
        long maxBytes,
        @Nullable ReadThroughCache readThrough,
        DeadLetterQueue.Policy badEvents)
        implements Serializable {

    record Refresh(
            Duration interval,
            Duration maxAge,
            Duration firstLoadTimeout,
            double minRowFraction,
            Duration fullReloadInterval)
            implements Serializable {}

    /** How to refresh incrementally: by an update-time column, or by diff scans if the column is null. */
    record Incremental(@Nullable String updateTimeColumn, Duration lag) implements Serializable {}

    record ReadThroughCache(long maxKeys, Duration remember) implements Serializable {}

    String table() {
        return selection.table();
    }

    String operatorName() {
        return "Join " + table();
    }

    /**
     * Returns the layout of the held rows, and refuses a table that lacks a column or does not fit a filter or the
     * update time.
     */
    Layout layoutIn(TableSchema whole) {
        Layout layout = selection.layoutIn(whole);
        selection.filters().forEach(filter -> filter.toTest(whole));
        if (incremental != null && incremental.updateTimeColumn() != null) {
            Column column = whole.column(whole.indexOf(incremental.updateTimeColumn()));
            checkArgument(
                    column.type() == ColumnType.TIMESTAMP,
                    "Column %s of table '%s' cannot be the update time; name a timestamp",
                    column,
                    whole.table());
        }
        return layout;
    }

    boolean isTooOld(long takenAtMillis) {
        return System.currentTimeMillis() - takenAtMillis > refresh.maxAge().toMillis();
    }

    IllegalStateException tooOld(@Nullable Throwable cause) {
        return new IllegalStateException(
                "Dimension '%s' has not been refreshed within its maximum age of %s%s. Check Kudu at %s, or raise maxAge"
                        .formatted(table(), TimeUtils.formatWithHighestUnit(refresh.maxAge()), because(cause), kudu),
                cause);
    }

    IllegalStateException notLoaded(@Nullable Throwable cause) {
        return new IllegalStateException(
                "Dimension '%s' was not loaded within %s%s. Check Kudu at %s, or raise firstLoadTimeout"
                        .formatted(
                                table(),
                                TimeUtils.formatWithHighestUnit(refresh.firstLoadTimeout()),
                                because(cause),
                                kudu),
                cause);
    }

    private static String because(@Nullable Throwable cause) {
        return cause == null ? "" : ": " + Ascii.truncate(String.valueOf(cause.getMessage()), 500, "...");
    }
}
