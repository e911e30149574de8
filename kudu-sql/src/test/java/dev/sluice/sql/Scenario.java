package dev.sluice.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.sluice.sql.QueryShape.Result;
import dev.sluice.sql.Shop.Edit;
import dev.sluice.sql.Shop.Item;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All that a seed decides: a statement, its tables' DDL, a history of changes, and the table that must come of them. */
final class Scenario {
    private static final int ROUNDS = 4;
    private static final int EDITS_PER_ROUND = 12;
    private static final int FOREIGN_KEY = 1000;

    enum Restore {
        NONE,
        /** The job stops with a savepoint. */
        STOP,
        /** The job goes on for a round after its savepoint, and so writes that round twice. */
        REPLAY
    }

    final QueryShape query;
    final FeedShape feed;
    final Restore restore;
    final int parallelism;
    final int parallelismAfterRestore;
    final boolean unaligned;
    final boolean readsMetadata;
    final String lookupCache;
    final boolean usesCatalog;
    final boolean declaresKey;
    /** Whether the history changes rows that were copied to the table before the job started. */
    final boolean startsMidway;
    /** Each round changes one source table, so that the order in which the job reads the two does not matter. */
    final List<List<Edit>> rounds = new ArrayList<>();

    private final boolean requiresN;
    private final List<String> stored;
    private final List<String> written;
    private final List<String> declared;
    private final boolean listsColumns;
    private final List<String> definitions = new ArrayList<>();
    /** The query's result before the history, and after each change. */
    private final List<Map<Integer, Result>> results = new ArrayList<>();

    Scenario(long seed) {
        // The first numbers of neighbouring seeds are alike.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        query = List.of(QueryShape.values()).get(Math.floorMod(seed, QueryShape.values().length));
        feed = List.of(FeedShape.values()).get(random.nextInt(query.canCarryOperations() ? 4 : 3));
        restore = List.of(Restore.values()).get(random.nextInt(3));
        parallelism = 1 + random.nextInt(3);
        parallelismAfterRestore = 1 + random.nextInt(3);
        unaligned = random.nextInt(4) == 0;
        readsMetadata = query.copiesRows() && random.nextInt(3) == 0;
        lookupCache = random.nextBoolean() ? "NONE" : "FULL";
        usesCatalog = feed != FeedShape.OPERATION_COLUMN && random.nextInt(4) == 0;
        declaresKey = usesCatalog || random.nextInt(6) > 0;
        requiresN = random.nextBoolean();

        stored = random.nextInt(4) == 0 ? List.of("k", "a", "n") : List.of("k", "a", "n", "note");
        // The planner removes an outer join whose column is not used, and the job would then never read the labels.
        boolean leavesOutA = random.nextInt(5) == 0 && query != QueryShape.OUTER_JOIN;
        written = new ArrayList<>(leavesOutA ? List.of("k", "n") : List.of("k", "a", "n"));
        boolean writesWholeRows = written.size() == stored.size();
        declared = new ArrayList<>(usesCatalog || random.nextBoolean() ? stored : written);
        if (feed == FeedShape.OPERATION_COLUMN) {
            written.add("op");
            declared.add("op");
        }
        Collections.shuffle(written, random);
        if (!usesCatalog) {
            Collections.shuffle(declared, random);
        }
        listsColumns = declared.size() > written.size() || random.nextBoolean();
        declared.forEach(column -> definitions.add(column + " " + typeOf(column)));
        Stream.of("pt AS PROCTIME()", "twice AS k * 2", "origin STRING METADATA VIRTUAL")
                .filter(column -> random.nextInt(3) == 0)
                .forEach(column -> definitions.add(random.nextInt(definitions.size() + 1), column));

        // Joins and aggregates know only what the job has read, and so does Flink where it has to find a partial row's
        // key.
        boolean keepsKey = feed == FeedShape.OPERATION_COLUMN
                || (feed != FeedShape.JSON_WITHOUT_KEY && (query == QueryShape.COPY || query == QueryShape.FILTER));
        startsMidway = query.copiesRows() && (writesWholeRows || keepsKey) && random.nextBoolean();
        generateHistory(random);
    }

    private String typeOf(String column) {
        return switch (column) {
            case "k" -> declaresKey ? "INT PRIMARY KEY NOT ENFORCED" : "INT";
            case "n" -> requiresN ? "INT NOT NULL" : "INT";
            default -> "STRING";
        };
    }

    private void generateHistory(Random random) {
        Map<Integer, Item> earlier = new TreeMap<>();
        for (int id = 0; startsMidway && id < Shop.ITEMS; id += 2) {
            earlier.put(id, Item.random(id, random));
        }
        Shop shop = new Shop(earlier, Map.of());
        results.add(query.resultOf(shop));
        for (int round = 0; round < ROUNDS; round++) {
            boolean editsLabels = query.readsLabels() && round % 2 == 0;
            List<Edit> edits = new ArrayList<>();
            while (edits.size() < EDITS_PER_ROUND) {
                Edit edit = editsLabels ? shop.editLabel(random) : shop.editItem(random);
                edits.add(edit);
                shop = edit.result();
                results.add(query.resultOf(shop));
            }
            rounds.add(edits);
        }
    }

    String kuduColumns() {
        return "k:int32:key,a:string,n:int32" + (requiresN ? ":required" : "")
                + (stored.contains("note") ? ",note:string" : "");
    }

    String sinkColumns() {
        return String.join(", ", definitions);
    }

    String insertInto(String sink) {
        String options = feed == FeedShape.OPERATION_COLUMN
                // The condition on metadata passes every row.
                ? "'sink.operation-column' = 'op', 'sink.allow-filters' = '%s'".formatted(readsMetadata)
                : "'sink.keep-unread-rows' = '%s'".formatted(!startsMidway);
        String columns = String.join(", ", listsColumns ? written : declared);
        return "INSERT INTO %s /*+ OPTIONS(%s) */ %s SELECT %s FROM (%s)"
                .formatted(
                        sink,
                        options,
                        listsColumns ? "(" + columns + ")" : "",
                        columns,
                        query.select(feed == FeedShape.OPERATION_COLUMN));
    }

    /** Returns the rows that the table starts with: a foreign one, the copies made earlier, and some that the job will overwrite. */
    Map<Integer, List<Object>> loadedRows() {
        Map<Integer, List<Object>> rows = new TreeMap<>();
        // Operations delete a row that fails the filter even if it has never passed.
        boolean deletesMore = feed == FeedShape.OPERATION_COLUMN && query == QueryShape.FILTER;
        Stream.concat(
                        Stream.of(FOREIGN_KEY),
                        results.stream()
                                .flatMap(result -> result.keySet().stream())
                                .filter(k -> k % 3 > 0 && !deletesMore))
                .forEach(k -> rows.put(k, rowOf(new Result(k, "loaded", -1), column -> "loaded")));
        results.get(0).forEach((k, result) -> rows.put(k, rowOf(result, column -> "loaded")));
        return rows;
    }

    /**
     * Returns the rows that the table must end with. A row that left the result and came back may have lost the columns that the
     * statement does not write, depending on where checkpoints fell, so for those the actual rows choose.
     */
    List<List<Object>> expectedRows(List<List<Object>> actual) {
        Map<Integer, List<Object>> loaded = loadedRows();
        List<List<Object>> expected = new ArrayList<>(List.of(requireNonNull(loaded.get(FOREIGN_KEY))));
        Iterables.getLast(results).forEach((k, result) -> {
            List<Object> fresh = rowOf(result, column -> null);
            boolean isFresh = !loaded.containsKey(k) || (hasLeft(k) && actual.contains(fresh));
            expected.add(isFresh ? fresh : rowOf(result, column -> "loaded"));
        });
        return expected;
    }

    private boolean hasLeft(int k) {
        return results.stream().dropWhile(result -> !result.containsKey(k)).anyMatch(result -> !result.containsKey(k));
    }

    private List<Object> rowOf(Result result, Function<String, @Nullable Object> unwritten) {
        List<Object> cells = SqlTestBase.row(result.k(), result.a(), result.n());
        return IntStream.range(0, stored.size())
                .mapToObj(i -> written.contains(stored.get(i)) ? cells.get(i) : unwritten.apply(stored.get(i)))
                .toList();
    }

    @Override
    public String toString() {
        return "%s from %s%s%s at parallelism %d%s, restore %s at %d, Kudu (%s), DDL (%s): %s"
                .formatted(
                        query,
                        feed,
                        readsMetadata ? " with metadata" : "",
                        startsMidway ? ", midway," : "",
                        parallelism,
                        unaligned ? ", unaligned" : "",
                        restore,
                        parallelismAfterRestore,
                        kuduColumns(),
                        usesCatalog ? "the catalog's" : sinkColumns(),
                        insertInto("t"));
    }
}
