package dev.sluice.kudu;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.KuduTypes;
import dev.sluice.kudu.internal.RowEncoder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.client.CreateTableOptions;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduException;
import org.jspecify.annotations.Nullable;

/**
 * Describes a table for Kudu to create. Key columns move to the front, as Kudu requires. Without any partitioning, the
 * table is hashed on its primary key into four tablets.
 */
@PublicEvolving
public final class NewTable {
    public static final int DEFAULT_BUCKETS = 4;

    private final TableSchema schema;
    private final RowBuilder defaults;
    private final Set<String> immutable = new HashSet<>();
    private final List<BiConsumer<CreateTableOptions, Schema>> options = new ArrayList<>();
    private List<String> rangeColumns = List.of();
    private boolean partitioned;

    private NewTable(TableSchema schema) {
        checkArgument(
                !schema.keyNames().isEmpty(),
                "Table '%s' needs a primary key; mark a column as in id:int64:key",
                schema.table());
        this.schema = TableSchema.of(
                schema.table(),
                schema.columns().stream()
                        .sorted(Comparator.comparing(column -> !column.key()))
                        .toList());
        defaults = new RowBuilder(this.schema);
    }

    public static NewTable of(TableSchema schema) {
        return new NewTable(schema);
    }

    /** Adds a level of hash partitions on these key columns, or on the whole key if none is named. */
    public NewTable hashPartitions(int buckets, String... columns) {
        checkArgument(buckets >= 2, "Hashing into %s buckets partitions nothing; give at least 2", buckets);
        List<String> hashed = columns.length == 0 ? schema.keyNames() : keyColumns(columns);
        options.add((table, kuduSchema) -> table.addHashPartitions(hashed, buckets));
        partitioned = true;
        return this;
    }

    /** Adds the range partition from {@code lower} up to, but not including, {@code upper}. Null leaves that end open. */
    public NewTable rangePartition(String column, @Nullable Object lower, @Nullable Object upper) {
        checkArgument(
                rangeColumns.isEmpty() || rangeColumns.contains(column),
                "Ranges are on %s already, and cannot be on '%s' too",
                rangeColumns,
                column);
        rangeColumns = keyColumns(column);
        PackedRow from = bound(column, lower);
        PackedRow to = bound(column, upper);
        options.add((table, kuduSchema) -> {
            RowEncoder encoder = new RowEncoder(kuduSchema);
            table.addRangePartition(encoder.encode(from), encoder.encode(to));
        });
        partitioned = true;
        return this;
    }

    /** Sets the number of replicas, which is otherwise the cluster's default. */
    public NewTable replicas(int count) {
        options.add((table, kuduSchema) -> table.setNumReplicas(count));
        return this;
    }

    public NewTable defaultValue(String column, Object value) {
        defaults.set(column, value);
        return this;
    }

    /** Makes a column keep the value with which its row was created. */
    public NewTable immutable(String column) {
        immutable.add(schema.column(schema.indexOf(column)).name());
        return this;
    }

    String name() {
        return schema.table();
    }

    void createIfAbsent(KuduClient client) throws KuduException {
        if (client.tableExists(name())) {
            return;
        }
        Schema kuduSchema = kuduSchema();
        CreateTableOptions table = new CreateTableOptions().setRangePartitionColumns(rangeColumns);
        options.forEach(option -> option.accept(table, kuduSchema));
        if (!partitioned) {
            table.addHashPartitions(schema.keyNames(), DEFAULT_BUCKETS);
        }
        try {
            client.createTable(name(), kuduSchema, table);
        } catch (KuduException e) {
            if (!e.getStatus().isAlreadyPresent()) {
                throw e;
            }
        }
    }

    private Schema kuduSchema() {
        PackedRow values = defaults.build();
        List<ColumnSchema> columns = new ArrayList<>();
        for (int i = 0; i < schema.size(); i++) {
            // Building emptied the builder, and this description may be used again.
            defaults.copy(i, values, i);
            columns.add(KuduTypes.toKudu(schema.column(i))
                    .immutable(immutable.contains(schema.column(i).name()))
                    .defaultValue(KuduTypes.toKuduDefault(values, i))
                    .build());
        }
        return new Schema(columns);
    }

    private PackedRow bound(String column, @Nullable Object value) {
        RowBuilder row = new RowBuilder(schema);
        return (value == null ? row : row.set(column, value)).build();
    }

    private List<String> keyColumns(String... columns) {
        checkArgument(
                schema.keyNames().containsAll(List.of(columns)),
                "Cannot partition table '%s' by %s; use columns of its key %s",
                name(),
                List.of(columns),
                schema.keyNames());
        return List.of(columns);
    }
}
