package dev.sluice.dimension;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.core.PackedRow;
import dev.sluice.core.internal.RowToBean;
import java.util.List;
import java.util.function.Function;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's view of a dimension: it reads keys and converts rows for whichever snapshot is current, and keeps the
 * metrics.
 */
final class Lookup<D> {
    private final Class<D> rowType;
    private final Counter hits;
    private final Counter misses;
    /** The gauges read it from another thread, which is safe because a snapshot's fields are final. */
    private Snapshot snapshot;

    private KeyReader keys;
    private Function<PackedRow, D> converter;

    Lookup(Snapshot first, Class<D> rowType, MetricGroup metrics) {
        this.rowType = rowType;
        snapshot = first;
        keys = new KeyReader(first.layout());
        converter = RowToBean.of(rowType, first.layout().schema());
        hits = metrics.counter("hits");
        misses = metrics.counter("misses");
        metrics.gauge("rows", () -> snapshot.rows());
        metrics.gauge("bytes", () -> snapshot.bytes());
        metrics.gauge("snapshotAgeMillis", () -> System.currentTimeMillis() - snapshot.takenAtMillis());
    }

    static MetricGroup groupFor(Definition definition, MetricGroup parent) {
        return parent.addGroup("dimension", definition.table());
    }

    Snapshot snapshot() {
        return snapshot;
    }

    void use(Snapshot next) {
        if (next != snapshot) {
            if (!next.layout().equals(snapshot.layout())) {
                keys = new KeyReader(next.layout());
                converter = RowToBean.of(rowType, next.layout().schema());
            }
            snapshot = next;
        }
    }

    @Nullable
    PackedRow keyOf(@Nullable Object value) {
        return keys.read(value);
    }

    List<PackedRow> find(@Nullable Object value) {
        if (keys.isOneInteger && (value instanceof Long || value instanceof Integer)) {
            return snapshot.find(((Number) value).longValue());
        }
        if (keys.isOneText && value instanceof String text) {
            byte[] utf8 = text.getBytes(UTF_8);
            // getBytes writes '?' for an unpaired surrogate, so text with a '?' takes the checked path below.
            if (!com.google.common.primitives.Bytes.contains(utf8, (byte) '?')) {
                return snapshot.find(utf8);
            }
        }
        PackedRow key = keys.read(value);
        return key == null ? List.of() : snapshot.find(key, keys.columns);
    }

    void count(List<PackedRow> found) {
        (found.isEmpty() ? misses : hits).inc();
    }

    D convert(PackedRow row) {
        return converter.apply(row);
    }
}
