package dev.sluice.sql;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Comparators;
import com.google.common.collect.ImmutableMap;
import dev.sluice.sql.Shop.Item;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A query over a {@link Shop} that gives the columns {@code k}, {@code a} and {@code n}, and the same query in plain Java. */
enum QueryShape {
    COPY("SELECT id AS k, name AS a, qty AS n %s FROM items"),
    FILTER("SELECT id AS k, name AS a, qty AS n FROM items WHERE qty > 2"),
    COMPUTED_KEY("SELECT id * 2 AS k, name AS a, qty AS n %s FROM items"),
    MOVING_KEY("SELECT id * 10 + cat AS k, name AS a, qty AS n FROM items"),
    UNION("SELECT id AS k, name AS a, qty AS n FROM items WHERE qty > 4"
            + " UNION ALL SELECT id, UPPER(name), qty FROM items WHERE qty <= 4"),
    LOOKUP_JOIN("SELECT i.id AS k, s.shelf AS a, i.qty AS n %s"
            + " FROM items i LEFT JOIN shelves FOR SYSTEM_TIME AS OF i.seen s ON i.cat = s.cat"),
    FILTERED_LOOKUP_JOINS(lookUpOnShelf("top") + " UNION ALL " + lookUpOnShelf("low")),
    INNER_JOIN("SELECT i.id AS k, c.label AS a, i.qty AS n FROM items i JOIN cats c ON i.cat = c.cat"),
    OUTER_JOIN("SELECT i.id AS k, c.label AS a, i.qty AS n FROM items i LEFT JOIN cats c ON i.cat = c.cat"),
    AGGREGATE("SELECT cat AS k, MAX(name) AS a, SUM(qty) AS n FROM items GROUP BY cat");

    /** The table {@code shelves}, which never changes, and lacks a category. */
    static final ImmutableMap<Integer, String> SHELVES = ImmutableMap.of(0, "top", 1, "low", 2, "top");

    record Result(int k, @Nullable String a, int n) {}

    private final String select;

    QueryShape(String select) {
        this.select = select;
    }

    private static String lookUpOnShelf(String shelf) {
        return "SELECT i.id AS k, s.shelf AS a, i.qty AS n FROM items i JOIN shelves FOR SYSTEM_TIME AS OF i.seen s"
                + " ON i.cat = s.cat WHERE s.shelf = '" + shelf + "'";
    }

    /** Returns the query, which passes the column {@code op} on if the feed has one. */
    String select(boolean withOperation) {
        return this == FILTER && withOperation
                ? "SELECT id AS k, name AS a, qty AS n, CASE WHEN qty > 2 THEN op ELSE 'D' END AS op FROM items"
                : select.replace("%s", withOperation ? ", op" : "");
    }

    boolean canCarryOperations() {
        return this == FILTER || select.contains("%s");
    }

    boolean readsLabels() {
        return this == INNER_JOIN || this == OUTER_JOIN;
    }

    boolean copiesRows() {
        return !readsLabels() && this != AGGREGATE;
    }

    Map<Integer, Result> resultOf(Shop shop) {
        return shop.items().values().stream()
                .filter(item -> passes(item, shop))
                .map(item -> resultOf(item, shop))
                .collect(Collectors.toMap(Result::k, result -> result, QueryShape::aggregate));
    }

    private boolean passes(Item item, Shop shop) {
        return switch (this) {
            case FILTER -> item.qty() > 2;
            case FILTERED_LOOKUP_JOINS -> SHELVES.containsKey(item.cat());
            case INNER_JOIN -> shop.labels().containsKey(item.cat());
            default -> true;
        };
    }

    private Result resultOf(Item item, Shop shop) {
        int k = switch (this) {
            case COMPUTED_KEY -> item.id() * 2;
            case MOVING_KEY -> item.id() * 10 + item.cat();
            case AGGREGATE -> item.cat();
            default -> item.id();
        };
        String a = switch (this) {
            case UNION -> item.qty() > 4 ? item.name() : item.name().toUpperCase(Locale.ROOT);
            case LOOKUP_JOIN, FILTERED_LOOKUP_JOINS -> SHELVES.get(item.cat());
            case INNER_JOIN, OUTER_JOIN -> shop.labels().get(item.cat());
            default -> item.name();
        };
        return new Result(k, a, item.qty());
    }

    private static Result aggregate(Result one, Result other) {
        return new Result(
                one.k(), Comparators.max(requireNonNull(one.a()), requireNonNull(other.a())), one.n() + other.n());
    }
}
