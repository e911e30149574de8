package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Iterables;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.RowTypeInfo;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Maps Flink rows by their kind.
 *
 * <p>An {@code UPDATE_BEFORE} is a delete only if no {@code UPDATE_AFTER} for its key follows, so it is held back for a
 * moment. Deleting at once would make each updated row flicker, and would wipe the columns that the stream does not carry.
 */
final class FlinkRowMapper extends FieldMapper<Row> {
    private static final long serialVersionUID = 1L;
    private static final long HOLD_NANOS = Duration.ofMillis(200).toNanos();
    private static final int MAX_HELD = 10_000;

    private record Held(Change delete, long since) {}

    private final Operation operation;
    private final boolean declared;
    private transient Map<RowKey, Held> held = new LinkedHashMap<>();
    private transient int[] keys;
    /** The fields that {@link #columns} was worked out for; empty if they have no names. */
    private List<String> names;

    private int[] columns = {};

    FlinkRowMapper(TableSchema schema, TypeInformation<Row> type, Options options) {
        super(schema, options);
        operation = options.operation();
        keys = schema.keyIndexes();
        names = type instanceof RowTypeInfo rows ? List.of(rows.getFieldNames()) : List.of();
        declared = !names.isEmpty();
        if (declared) {
            columns = resolve(names.size());
        }
    }

    @Override
    public void open(RuntimeContext context) {
        held = new LinkedHashMap<>();
        keys = schema.keyIndexes();
    }

    @Override
    public void map(Row input, RowBuilder builder, Collector<Change> out) {
        PackedRow row;
        try {
            row = toRow(input, builder);
        } catch (BadInputException e) {
            if (input.getKind() == RowKind.UPDATE_AFTER) {
                // A refused update leaves the row as it was.
                keyOf(input, builder.clear()).ifPresent(key -> held.remove(new RowKey(key, keys)));
            }
            throw e;
        }
        Held before = held.isEmpty() ? null : held.remove(new RowKey(row, keys));
        if (before != null && input.getKind() == RowKind.INSERT) {
            out.collect(before.delete());
        }
        switch (input.getKind()) {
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

    private Optional<PackedRow> keyOf(Row input, RowBuilder key) {
        try {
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
    Optional<int[]> declaredColumns() {
        return declared ? Optional.of(columns) : Optional.empty();
    }

    @Override
    int[] columnsOf(Row input) {
        Set<String> byName = input.getFieldNames(false);
        if (byName != null ? !Iterables.elementsEqual(byName, names) : columns.length != input.getArity()) {
            names = List.copyOf(requireNonNullElse(input.getFieldNames(true), Set.of()));
            columns = resolve(input.getArity());
        }
        return columns;
    }

    private int[] resolve(int arity) {
        boolean unnamed = IntStream.range(0, names.size())
                .allMatch(i -> names.get(i).equals("f" + i) && schema.find("f" + i) < 0);
        if (!unnamed) {
            return Beans.columns(schema, names);
        }
        checkArgument(
                arity == schema.size(),
                "Rows have %s unnamed fields, but table '%s' has the columns %s; name the fields with Types.ROW_NAMED",
                arity,
                schema.table(),
                schema.names());
        return IntStream.range(0, arity).toArray();
    }

    @Override
    @Nullable
    Object field(Row input, int index) {
        return input.getFieldNames(false) == null ? input.getField(index) : input.getField(names.get(index));
    }

    @Override
    public String describe(Row input) {
        return input.getKind().shortString() + super.describe(input);
    }
}
