package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.RowBytes;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.RowEncoder;
import dev.sluice.kudu.internal.TableHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.KuduTable;
import org.jspecify.annotations.Nullable;

/** A Kudu table as it was when opened: which changes it can take, and how they become operations. Thread-safe. */
final class Target {
    private static final long BRIEF_WAIT_MILLIS = 1000;

    /** How another schema's columns line up with this table's; -1 stands for one that the table lacks. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Binding(TableSchema source, int[] columns, boolean sameLayout) {}

    private static final int REMEMBERED_BINDINGS = 16;

    private final TableHandle handle;
    private final KuduTable table;
    private final TableSchema schema;
    private final RowEncoder encoder;
    private final PackedRow defaults;
    private final int[] keys;
    private final int[] notNull;
    private final int[] immutable;
    private final int version;
    private final long maxCellBytes;
    /**
     * The most recent bindings, looked up by identity because comparing schemas is slow. A race only builds one twice.
     */
    private volatile List<Binding> bindings = List.of();

    Target(TableHandle handle, WriterSettings settings) {
        this.handle = handle;
        table = handle.table();
        checkArgument(
                !table.getSchema().hasAutoIncrementingColumn(),
                "Table '%s' has a non-unique primary key, so a replay would duplicate its rows; write to a table with a unique key",
                table.getName());
        schema = handle.schema();
        encoder = new RowEncoder(table.getSchema());
        defaults = handle.defaults();
        keys = schema.keyIndexes();
        notNull = columnsThat(column -> !column.isNullable());
        immutable = columnsThat(column -> column.isImmutable() && !column.isKey());
        maxCellBytes = settings.maxCellBytes();
        version = settings.versionColumn() == null ? -1 : schema.indexOf(settings.versionColumn());
        if (version >= 0) {
            checkArgument(
                    VersionFilter.canOrder(schema.column(version).type()),
                    "Column %s of table '%s' cannot be a version; use an integer, decimal, date or timestamp",
                    schema.column(version),
                    name());
        }
    }

    private int[] columnsThat(Predicate<ColumnSchema> test) {
        return IntStream.range(0, schema.size())
                .filter(i -> test.test(table.getSchema().getColumnByIndex(i)))
                .toArray();
    }

    TableHandle handle() {
        return handle;
    }

    /** Returns whether changes are bound and folded for this table exactly as for the other. */
    boolean hasSameRulesAs(Target other) {
        return defaults.equals(other.defaults) && Arrays.equals(immutable, other.immutable);
    }

    /**
     * Asks Kudu, and returns false if it does not answer soon. This takes no lease on the client, since a lease would
     * keep a retired client alive, and with it the requests that the sender has abandoned.
     */
    boolean hasNoImmutableColumnNow() throws InterruptedException {
        try {
            KuduTable now = handle.client().openTable(name()).join(BRIEF_WAIT_MILLIS);
            return now.getTableId().equals(handle.id())
                    && now.getSchema().getColumns().stream().noneMatch(ColumnSchema::isImmutable);
        } catch (InterruptedException e) {
            throw e;
        } catch (Exception unanswered) {
            // The sender meets the same trouble, and retries or reports it.
            return false;
        }
    }

    String name() {
        return schema.table();
    }

    TableSchema schema() {
        return schema;
    }

    int[] keys() {
        return keys;
    }

    int[] immutableColumns() {
        return immutable;
    }

    /** Refuses a schema with another primary key, or with a column that the table lacks. */
    void checkColumns(TableSchema source) {
        source.names().forEach(schema::indexOf);
        bindingOf(source);
    }

    /** Refuses a set of columns with which no input could ever do this operation. */
    void checkSufficient(int[] columns, Operation operation) {
        for (int needed : notNull) {
            checkArgument(
                    Ints.contains(columns, needed) || !isNeeded(needed, operation),
                    "Table '%s' needs column '%s', and the input has no such field; add it%s",
                    name(),
                    schema.column(needed).name(),
                    schema.column(needed).key() ? "" : ", give the column a default, or use Operation.UPDATE");
        }
    }

    /** Returns whether the table has a column for each cell of the row. */
    boolean hasColumnsFor(PackedRow row) {
        Binding binding = bindingOf(row.schema());
        for (int i = 0; !binding.sameLayout() && i < binding.columns().length; i++) {
            if (binding.columns()[i] < 0 && !row.isMissing(i)) {
                return false;
            }
        }
        return true;
    }

    /**
     * Returns the change in this table's layout, with an insert turned into the upsert that has its effect.
     *
     * @throws BadInputException if Kudu would refuse it. Finding that out here keeps a bad change from being folded.
     * @throws IllegalArgumentException if the table lacks a column, which is no fault of one row
     */
    Change bind(Change change) {
        Binding binding = bindingOf(change.row().schema());
        boolean insert = change.operation() == Operation.INSERT;
        PackedRow row = binding.sameLayout() && (!insert || change.row().isComplete())
                ? change.row()
                : convert(change, binding);
        validate(row, change.operation());
        return new Change(insert ? Operation.UPSERT : change.operation(), row, change.origin());
    }

    private PackedRow convert(Change change, Binding binding) {
        PackedRow source = change.row();
        RowBuilder row = new RowBuilder(schema);
        for (int i = 0; i < binding.columns().length; i++) {
            int column = binding.columns()[i];
            if (change.operation() == Operation.DELETE
                    && !source.schema().column(i).key()
                    && (column < 0 || column != version)) {
                continue;
            }
            if (!source.isMissing(i)) {
                row.copy(
                        column >= 0
                                ? column
                                : schema.indexOf(source.schema().column(i).name()),
                        source,
                        i);
            } else if (column >= 0
                    && change.operation() == Operation.INSERT
                    && !schema.column(column).key()) {
                row.copy(column, defaults, column);
            }
        }
        return row.build();
    }

    private void validate(PackedRow row, Operation operation) {
        for (int column : operation == Operation.DELETE ? keys : notNull) {
            if (row.isNull(column)) {
                throw BadInputException.inColumn(
                        schema.column(column), null, "is not allowed; give a value or make the column nullable");
            }
            if (row.isMissing(column) && isNeeded(column, operation)) {
                throw new BadInputException("column '%s' is missing, and %s needs it; give a value%s"
                        .formatted(
                                schema.column(column).name(),
                                operation,
                                schema.column(column).key() ? "" : " or use UPDATE"));
            }
        }
        if (version >= 0 && !row.hasValue(version)) {
            throw new BadInputException("column '%s' has no value; every change needs its version, deletes too"
                    .formatted(schema.column(version).name()));
        }
        if (RowBytes.of(row).length > maxCellBytes && operation != Operation.DELETE) {
            for (int i = 0; i < schema.size(); i++) {
                if (RowBytes.lengthOf(row, i) > maxCellBytes) {
                    throw BadInputException.inColumn(
                            schema.column(i),
                            row.get(i),
                            "takes %d bytes, and Kudu allows %d; shorten it"
                                    .formatted(RowBytes.lengthOf(row, i), maxCellBytes));
                }
            }
        }
    }

    private boolean isNeeded(int column, Operation operation) {
        return schema.column(column).key()
                || (defaults.isMissing(column) && (operation == Operation.UPSERT || operation == Operation.INSERT));
    }

    /** Returns the operation for a bound change, or null if it has nothing to change, which Kudu would call an error. */
    org.apache.kudu.client.@Nullable Operation toOperation(Change bound) {
        PackedRow row = bound.row();
        boolean delete = bound.operation() == Operation.DELETE;
        if (bound.operation() == Operation.UPDATE
                && IntStream.range(keys.length, schema.size())
                        .allMatch(i -> row.isMissing(i) || Ints.contains(immutable, i))) {
            return null;
        }
        // The IGNORE forms make a replay harmless: they pass over missing rows and immutable cells.
        var operation = delete
                ? table.newDeleteIgnore()
                : bound.operation() == Operation.UPDATE
                        ? table.newUpdateIgnore()
                        : immutable.length > 0 ? table.newUpsertIgnore() : table.newUpsert();
        operation.setRow(delete ? encoder.encodeKey(row) : encoder.encode(row));
        return operation;
    }

    @SuppressWarnings("ReferenceEquality")
    private Binding bindingOf(TableSchema source) {
        List<Binding> known = bindings;
        for (int i = 0; i < known.size(); i++) {
            if (known.get(i).source() == source) {
                return known.get(i);
            }
        }
        Binding binding = newBinding(source);
        bindings = Stream.concat(Stream.of(binding), known.stream())
                .limit(REMEMBERED_BINDINGS)
                .toList();
        return binding;
    }

    private Binding newBinding(TableSchema source) {
        checkArgument(
                Set.copyOf(source.keyNames()).equals(Set.copyOf(schema.keyNames())),
                "Changes for table '%s' have the key %s, but the table has %s; declare the table's key",
                name(),
                source.keyNames(),
                schema.keyNames());
        int[] columns = source.names().stream().mapToInt(schema::find).toArray();
        boolean sameLayout = source.size() == schema.size()
                && IntStream.range(0, columns.length)
                        .allMatch(i -> columns[i] == i && source.column(i).hasSameTypeAs(schema.column(i)));
        return new Binding(source, columns, sameLayout);
    }
}
