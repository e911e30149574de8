package dev.sluice.soak;

import com.google.common.primitives.Ints;
import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * An endless history of changes in which any change can be worked out from its place, so that a model needs no memory of it.
 *
 * <p>The keys follow a fixed, skewed schedule, round after round. A key's changes are numbered from 0, and each writes its number
 * into {@code change} and the other cells that it sets, so a row shows how far its history has got.
 */
final class StormFeed {
    static final String COLUMNS = "id:int32:key,attempt:int32,change:int64,a:int64,b:int64,text:string";
    static final int KEYS = 3000;

    private static final int SCHEDULE_LENGTH = 30_000;

    private enum Kind {
        UPSERT,
        UPDATE_A,
        UPDATE_B,
        DELETE
    }

    private final long seed;
    private final TableSchema table;
    private final int[] keyAt = new int[SCHEDULE_LENGTH];

    /** For each key, its places in the schedule, in order. */
    private final int[][] placesOf = new int[KEYS][];

    StormFeed(long seed, TableSchema table) {
        this.seed = seed;
        this.table = table;
        Random random = new Random(seed);
        Arrays.setAll(keyAt, place -> (int) Math.pow(KEYS, random.nextDouble()));
        Map<Integer, List<Integer>> places =
                IntStream.range(0, SCHEDULE_LENGTH).boxed().collect(Collectors.groupingBy(place -> keyAt[place]));
        Arrays.setAll(placesOf, key -> Ints.toArray(places.getOrDefault(key, List.of())));
    }

    TableSchema table() {
        return table;
    }

    /** Returns the change at this offset, as the job's attempt with this number emits it. */
    Change changeAt(long offset, int attempt) {
        int key = keyAt[(int) (offset % SCHEDULE_LENGTH)];
        long number = changesBefore(key, offset);
        RowBuilder row =
                new RowBuilder(table).set("id", key).set("attempt", attempt).set("change", number);
        Change change = switch (kindOf(key, number)) {
            case UPSERT ->
                Change.upsert(row.set("a", number)
                        .set("b", number)
                        .set("text", textOf(number))
                        .build());
            case UPDATE_A -> Change.update(row.set("a", number).build());
            case UPDATE_B -> Change.update(row.set("b", number).build());
            case DELETE -> Change.delete(row.build());
        };
        return new Change(change.operation(), change.row(), Origin.kafka("storm", 0, offset));
    }

    /** Returns how many changes a key has before this offset. */
    long changesBefore(int key, long offset) {
        int found = Arrays.binarySearch(placesOf[key], (int) (offset % SCHEDULE_LENGTH));
        return offset / SCHEDULE_LENGTH * placesOf[key].length + (found >= 0 ? found : -found - 1);
    }

    /** Returns the number of the key's first delete after this change. */
    long nextDelete(int key, long after) {
        long number = after + 1;
        while (kindOf(key, number) != Kind.DELETE) {
            number++;
        }
        return number;
    }

    /** Returns the id, a, b and text of each row once the changes before this offset are applied. */
    List<List<Object>> rowsAt(long offset) {
        return IntStream.range(0, KEYS)
                .mapToObj(key -> rowAfter(key, changesBefore(key, offset)))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Goes back from the key's last change to the upsert or delete that hides all before it. */
    private Optional<List<Object>> rowAfter(int key, long changes) {
        long a = -1;
        long b = -1;
        for (long number = changes - 1; number >= 0; number--) {
            switch (kindOf(key, number)) {
                case UPDATE_A -> a = Math.max(a, number);
                case UPDATE_B -> b = Math.max(b, number);
                case UPSERT -> {
                    return Optional.of(List.of(key, Math.max(a, number), Math.max(b, number), textOf(number)));
                }
                case DELETE -> {
                    return Optional.empty();
                }
            }
        }
        return Optional.empty();
    }

    private Kind kindOf(int key, long number) {
        int percent = new SplittableRandom((seed * KEYS + key) * 1_000_000_007L + number).nextInt(100);
        return percent < 45 ? Kind.UPSERT : percent < 65 ? Kind.UPDATE_A : percent < 85 ? Kind.UPDATE_B : Kind.DELETE;
    }

    private static String textOf(long number) {
        return "change " + number;
    }
}
