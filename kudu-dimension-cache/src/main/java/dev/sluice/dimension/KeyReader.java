package dev.sluice.dimension;

import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.java.tuple.Tuple;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Turns what a key selector returned into a row of the join columns. Not thread-safe. */
final class KeyReader {
    final int[] columns;
    final boolean isOneInteger;
    final boolean isOneText;

    private final RowBuilder key;
    private @Nullable TableSchema accepted;

    KeyReader(Layout layout) {
        key = new RowBuilder(layout.schema().project(layout.joinKeys()));
        columns = IntStream.range(0, layout.joinKeys().size()).toArray();
        isOneInteger = columns.length == 1 && key.schema().column(0).type().isInteger();
        isOneText = columns.length == 1 && key.schema().column(0).type().isText();
    }

    /** Returns the key, or null if no row can have it. */
    @Nullable
    PackedRow read(@Nullable Object value) {

        if (value instanceof String || value instanceof Long || value == null) {
            return value != null && set(0, 1, value) ? key.build() : null;
        }
        if (value instanceof PackedRow row) {
            return isKey(row)
                    ? row
                    : read(IntStream.range(0, row.schema().size())
                            .mapToObj(row::get)
                            .toList());
        }
        List<?> parts = value instanceof List<?> list
                ? list
                : value instanceof Tuple tuple
                        ? IntStream.range(0, tuple.getArity())
                                .<Object>mapToObj(tuple::getField)
                                .toList()
                        : value instanceof Row row
                                ? IntStream.range(0, row.getArity())
                                        .mapToObj(row::getField)
                                        .toList()
                                : List.of(value);
        for (int i = 0; i < Math.max(1, parts.size()); i++) {
            if (!set(i, parts.size(), parts.isEmpty() ? null : parts.get(i))) {
                return null;
            }
        }
        return key.build();
    }

    @SuppressWarnings("ReferenceEquality") // Keys from one place share their schema, and comparing two is slow.
    private boolean isKey(PackedRow row) {
        if (row.schema() != accepted && row.schema().equals(key.schema())) {
            accepted = row.schema();
        }
        boolean whole = row.schema() == accepted;
        for (int i = 0; whole && i < columns.length; i++) {
            whole = row.hasValue(i);
        }
        return whole;
    }

    private boolean set(int column, int given, @Nullable Object part) {
        if (given != columns.length) {
            throw new IllegalArgumentException(
                    "The key has %d values, but dimension '%s' is keyed by %s; return a List, Tuple or Row of one value for each"
                            .formatted(given, key.schema().table(), key.schema().names()));
        }
        try {
            key.set(column, part);
            return part != null;
        } catch (BadInputException e) {
            // A value of the right kind that the column cannot hold is simply not in the table.
            Class<?> wanted = key.schema().column(column).type().javaClass();
            if (wanted.isInstance(part) || (part instanceof Number && Number.class.isAssignableFrom(wanted))) {
                return false;
            }
            throw new IllegalArgumentException(
                    "The key does not fit dimension '%s': %s"
                            .formatted(key.schema().table(), e.getMessage()),
                    e);
        }
    }
}
