package dev.sluice.sql;

import com.google.common.collect.ImmutableMap;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The two source tables of the generated statements, at one moment. */
record Shop(Map<Integer, Item> items, Map<Integer, String> labels) {
    static final int ITEMS = 10;
    static final int CATEGORIES = 4;

    record Item(int id, int cat, int qty, String name) {
        static Item random(int id, Random random) {
            return new Item(id, random.nextInt(CATEGORIES), random.nextInt(10), "name" + random.nextInt(3));
        }
    }

    /** A change to one row of the table {@code items} or {@code cats}. An absent row has no cells. */
    record Edit(String table, int key, Map<String, Object> before, Map<String, Object> after, Shop result) {}

    /** Inserts, updates or deletes an item. */
    Edit editItem(Random random) {
        int id = random.nextInt(ITEMS);
        Map<Integer, Item> edited = new TreeMap<>(items);
        edited.compute(id, (key, old) -> old != null && random.nextInt(5) == 0 ? null : Item.random(id, random));
        return new Edit("items", id, cellsOf(items.get(id)), cellsOf(edited.get(id)), new Shop(edited, labels));
    }

    /** Inserts, updates or deletes a category's label. */
    Edit editLabel(Random random) {
        int cat = random.nextInt(CATEGORIES);
        Map<Integer, String> edited = new TreeMap<>(labels);
        edited.compute(cat, (key, old) -> old != null && random.nextInt(4) == 0 ? null : "label" + random.nextInt(3));
        return new Edit(
                "cats", cat, cellsOf(cat, labels.get(cat)), cellsOf(cat, edited.get(cat)), new Shop(items, edited));
    }

    private static Map<String, Object> cellsOf(@Nullable Item item) {
        return item == null
                ? Map.of()
                : ImmutableMap.of("id", item.id(), "cat", item.cat(), "qty", item.qty(), "name", item.name());
    }

    private static Map<String, Object> cellsOf(int cat, @Nullable String label) {
        return label == null ? Map.of() : ImmutableMap.of("cat", cat, "label", label);
    }
}
