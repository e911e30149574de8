package dev.sluice.sink;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;

/**
 * Maps inputs by their {@link RowKind}.
 *
 * <p>An {@code UPDATE_BEFORE} is a delete only if no {@code UPDATE_AFTER} for its key follows, so it is held back for a
 * moment. Deleting at once would make each updated row flicker, and would wipe the columns that the stream does not carry.
 */
abstract class RowKindMapper<T> extends FieldMapper<T> {
    private static final long serialVersionUID = 1L;
    private static final long HOLD_NANOS = Duration.ofMillis(200).toNanos();
    private static final int MAX_HELD = 10_000;

    private record Held(Change delete, long since) {}

    private final Operation operation;
    private transient Map<RowKey, Held> held = new LinkedHashMap<>();
    private transient int[] keys;

    RowKindMapper(TableSchema schema, Options options) {
        super(schema, options);
        operation = options.operation();
        keys = schema.keyIndexes();
    }

    abstract RowKind kindOf(T input);

    @Override
    public void open(RuntimeContext context) {
        held = new LinkedHashMap<>();
        keys = schema.keyIndexes();
    }

    @Override
    public void map(T input, RowBuilder builder, Collector<Change> out) {
        PackedRow row;
        try {
            row = toRow(input, builder);
        } catch (BadInputException e) {
            if (kindOf(input) == RowKind.UPDATE_AFTER) {
                // A refused update leaves the row as it was.
                keyOf(input, builder.clear()).ifPresent(key -> held.remove(new RowKey(key, keys)));
            }
            throw e;
        }
        Held before = held.isEmpty() ? null : held.remove(new RowKey(row, keys));
        if (before != null && kindOf(input) == RowKind.INSERT) {
            out.collect(before.delete());
        }
        switch (kindOf(input)) {
            case INSERT, UPDATE_AFTER -> out.collect(new Change(operation, row, Origin.UNKNOWN));
            case DELETE -> out.collect(Change.delete(row));
            case UPDATE_BEFORE -> {
                // An update cannot bring a deleted row back.
                if (operation != Operation.UPDATE) {
                    held.put(new RowKey(row, keys), new Held(Change.delete(row), System.nanoTime()));
                }
            }
        }
        if (!held.isEmpty()) {
            release(System.nanoTime() - HOLD_NANOS, out);
        }
    }

    @Override
    public void flush(Collector<Change> out) {
        release(System.nanoTime(), out);
    }

    private Optional<PackedRow> keyOf(T input, RowBuilder key) {
        try {
            int[] columns = columnsOf(input);
            IntStream.range(0, columns.length)
                    .filter(i -> schema.column(columns[i]).key())
                    .forEach(i -> key.set(columns[i], field(input, i)));
            return Optional.of(key.build());
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    private void release(long heldSince, Collector<Change> out) {
        for (Iterator<Held> oldestFirst = held.values().iterator(); oldestFirst.hasNext(); ) {
            Held oldest = oldestFirst.next();
            if (oldest.since() - heldSince > 0 && held.size() <= MAX_HELD) {
                return;
            }
            oldestFirst.remove();
            out.collect(oldest.delete());
        }
    }

    @Override
    public String describe(T input) {
        return kindOf(input).shortString() + super.describe(input);
    }
}
