package dev.sluice.sink;

import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Random changes, some of them bad, and a map that applies them one at a time. */
final class History {
    static final int END_OF_RANGE = 1_000_000;
    private static final int KEY = 0;
    private static final int REQUIRED = 1;
    private static final int WITH_DEFAULT = 2;
    private static final int TEXT = 3;
    private static final int IMMUTABLE = 4;
    private static final int DEFAULT = 42;

    final TableSchema table;
    final List<Change> changes = new ArrayList<>();
    /** The bad changes, by their place in the list, which is also their offset. */
    final Set<Long> bad = new TreeSet<>();

    private final Map<Integer, Object[]> model = new HashMap<>();
    /** Keys that an update missed. A replayed update would hit if a partial upsert then created the row; the docs name this limit. */
    private final Set<Integer> missed = new HashSet<>();

    private final boolean immutable;
    private final Random random;

    History(KuduCluster cluster, long seed, boolean immutable) {
        this.immutable = immutable;
        random = new Random(seed);
        NewTable description = NewTable.of(
                        SinkTestBase.schema("id:int32:key,req:int32:required,def:int32,text:string,first:int32"))
                .defaultValue("def", DEFAULT)
                .hashPartitions(2)
                .rangePartition("id", null, END_OF_RANGE);
        table = cluster.createIfAbsent(immutable ? description.immutable("first") : description);
    }

    /**
     * Adds changes.
     *
     * @param badTextBytes the size of an oversized cell, or 0 for no bad changes
     */
    History extend(int count, int keys, int badTextBytes) {
        for (int i = 0; i < count; i++) {
            int key = random.nextInt(keys);
            Operation operation = List.of(Operation.values()).get(random.nextInt(4));
            boolean whole = random.nextInt(3) == 0 || (operation == Operation.UPSERT && missed.contains(key));
            RowBuilder row = new RowBuilder(table).set(KEY, key);
            for (int column = REQUIRED; column < table.size(); column++) {
                if (whole || random.nextBoolean() || (column == REQUIRED && operation != Operation.UPDATE)) {
                    row.set(
                            column,
                            column != REQUIRED && random.nextInt(4) == 0
                                    ? null
                                    : column == TEXT ? (Object) ("t" + changes.size()) : (Object) changes.size());
                }
            }
            boolean spoiled = badTextBytes > 0 && random.nextInt(40) == 0 && operation != Operation.DELETE;
            if (spoiled) {
                spoil(row, badTextBytes, operation != Operation.UPDATE);
                bad.add((long) changes.size());
            }
            Change change = new Change(operation, row.build(), Origin.kafka("history", 0, changes.size()));
            changes.add(change);
            if (!spoiled) {
                apply(key, change);
            }
        }
        return this;
    }

    private void spoil(RowBuilder row, int badTextBytes, boolean creates) {
        switch (random.nextInt(creates ? 4 : 2)) {
            case 0 -> row.setNull(REQUIRED);
            case 1 -> row.set(TEXT, "x".repeat(badTextBytes));
            case 2 -> row.set(KEY, END_OF_RANGE + random.nextInt(3));
            default -> row.setMissing(REQUIRED);
        }
    }

    private void apply(int key, Change change) {
        Object[] stored = model.get(key);
        if (change.operation() == Operation.DELETE) {
            model.remove(key);
        } else if (change.operation() == Operation.UPDATE && stored == null) {
            missed.add(key);
        } else {
            Object[] row = stored == null || change.operation() == Operation.INSERT
                    ? new Object[] {key, null, DEFAULT, null, null}
                    : stored.clone();
            for (int column : new int[] {REQUIRED, WITH_DEFAULT, TEXT, IMMUTABLE}) {
                if (column == IMMUTABLE && immutable && stored != null) {
                    row[column] = stored[column];
                } else if (!change.row().isMissing(column)) {
                    row[column] = change.row().get(column);
                }
            }
            model.put(key, row);
            missed.remove(key);
        }
    }

    /** Returns the changes as a job that fails now and then would deliver them: going back to an earlier point each time. */
    List<Change> withReplays() {
        List<Change> delivered = new ArrayList<>();
        for (int next = 0; next < changes.size(); ) {
            int end = Math.min(changes.size(), next + 1 + random.nextInt(changes.size() / 2));
            delivered.addAll(changes.subList(random.nextInt(next + 1), end));
            next = end;
        }
        return delivered;
    }

    Set<List<Object>> expectedRows() {
        return model.values().stream().map(Arrays::asList).collect(Collectors.toSet());
    }
}
