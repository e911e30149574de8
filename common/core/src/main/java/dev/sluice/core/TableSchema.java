package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import dev.sluice.core.internal.RowToBean;
import dev.sluice.versions.VersionCheck;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.flink.annotation.PublicEvolving;
import org.jspecify.annotations.Nullable;

/** A table's name and columns. Immutable; it also fixes where each cell lies in a {@link PackedRow}. */
@PublicEvolving
public final class TableSchema implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Splitter COMMAS_OUTSIDE_BRACKETS =
            Splitter.onPattern(",(?![\\s\\d]*\\))").omitEmptyStrings().trimResults();

    private final String table;
    private final ImmutableList<Column> columns;
    private final ImmutableMap<String, Integer> indexes;

    // These fields describe the row layout. They are arrays because every cell access reads them.
    final ColumnType[] types;
    final int[] keys;
    final int[] slots;
    final int[] widths;
    final int[] variableColumns;
    /** For a variable-length column, its place in {@link #variableColumns}; otherwise -1. */
    final int[] variableRanks;

    final int fixedSize;

    // These cache what would otherwise be derived again for every row. A race is harmless: it only repeats the work.
    private transient volatile @Nullable Map<Column, TableSchema> widened;
    private transient volatile @Nullable Map<Class<?>, Function<PackedRow, ?>> readers;

    private TableSchema(String table, List<Column> columns) {
        VersionCheck.run();
        checkArgument(!columns.isEmpty(), "Table '%s' needs at least one column", table);
        this.table = table;
        this.columns = ImmutableList.copyOf(columns);
        int count = columns.size();
        types = columns.stream().map(Column::type).toArray(ColumnType[]::new);
        widths = columns.stream().mapToInt(Column::slotWidth).toArray();
        keys = IntStream.range(0, count).filter(i -> columns.get(i).key()).toArray();
        variableColumns = IntStream.range(0, count)
                .filter(i -> types[i].isVariableLength())
                .toArray();
        variableRanks = new int[count];
        slots = new int[count];
        Map<String, Integer> names = new HashMap<>();
        int position = (count + 3) / 4;
        int rank = 0;
        for (int i = 0; i < count; i++) {
            String name = columns.get(i).name();
            checkArgument(names.put(name, i) == null, "Table '%s' names column '%s' twice", table, name);
            variableRanks[i] = types[i].isVariableLength() ? rank++ : -1;
            slots[i] = position;
            position += widths[i];
        }
        fixedSize = position;
        indexes = ImmutableMap.copyOf(names);
    }

    public static TableSchema of(String table, List<Column> columns) {
        return new TableSchema(table, columns);
    }

    /** Reads columns such as {@code id:int64:key,name:string,price:decimal(9,2)}; see {@link Column#parse}. */
    public static TableSchema parse(String table, String columns) {
        return of(
                table,
                COMMAS_OUTSIDE_BRACKETS
                        .splitToStream(columns)
                        .map(Column::parse)
                        .toList());
    }

    public String table() {
        return table;
    }

    public List<Column> columns() {
        return columns;
    }

    public Column column(int index) {
        return columns.get(index);
    }

    /** Returns the column with exactly this name, and refuses an unknown one. */
    public Column column(String name) {
        return column(indexOf(name));
    }

    public int size() {
        return types.length;
    }

    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** Returns the positions of the primary key's columns. */
    public int[] keyIndexes() {
        return keys.clone();
    }

    public List<String> keyNames() {
        return columns.stream().filter(Column::key).map(Column::name).toList();
    }

    /** Returns the position of the column with exactly this name, or -1. */
    public int find(String name) {
        Integer index = indexes.get(name);
        return index == null ? -1 : index;
    }

    /** Returns the position of the column with exactly this name, and refuses an unknown one. */
    public int indexOf(String name) {
        int index = find(name);
        if (index < 0) {
            throw unknownColumn(name);
        }
        return index;
    }

    /** Like {@link #indexOf}, but falls back to ignoring case and underscores, so {@code userId} finds {@code user_id}. */
    public int match(String name) {
        int exact = find(name);
        if (exact >= 0) {
            return exact;
        }
        List<String> similar = names().stream()
                .filter(column -> withoutCaseAndUnderscores(column).equals(withoutCaseAndUnderscores(name)))
                .toList();
        if (similar.isEmpty()) {
            throw unknownColumn(name);
        }
        checkArgument(
                similar.size() == 1,
                "'%s' could mean any of %s in table '%s'; use the exact name",
                name,
                similar,
                table);
        return find(similar.get(0));
    }

    /** Returns the schema of just these columns, in this order. */
    public TableSchema project(List<String> names) {
        return of(table, names.stream().map(name -> column(indexOf(name))).toList());
    }

    /** Returns this schema with one more column at its end, or as it is if it has a column of that name. */
    public TableSchema with(Column column) {
        if (find(column.name()) >= 0) {
            return this;
        }
        if (widened == null) {
            widened = new ConcurrentHashMap<>();
        }
        return widened.computeIfAbsent(
                column,
                added -> of(
                        table,
                        ImmutableList.<Column>builder()
                                .addAll(columns)
                                .add(added)
                                .build()));
    }

    @SuppressWarnings("unchecked")
    <T> Function<PackedRow, T> readerOf(Class<T> type) {
        if (readers == null) {
            readers = new ConcurrentHashMap<>();
        }
        return (Function<PackedRow, T>) readers.computeIfAbsent(type, unused -> RowToBean.of(type, this));
    }

    private static String withoutCaseAndUnderscores(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    private IllegalArgumentException unknownColumn(String name) {
        return new IllegalArgumentException(
                "Table '%s' has no column '%s'; use one of %s, or add the column".formatted(table, name, names()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other
                || (other instanceof TableSchema that && table.equals(that.table) && columns.equals(that.columns));
    }

    @Override
    public int hashCode() {
        return table.hashCode() * 31 + fixedSize;
    }

    @Override
    public String toString() {
        return table + columns;
    }
}
