package dev.sluice.cdc;

import com.google.common.base.Ascii;
import dev.sluice.core.BadInputException;
import dev.sluice.core.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The shapes of line that one table accepts. It follows the table when that gains columns. Not thread-safe. */
final class FeedTable {
    private final CdcParser parser;
    private final String name;
    private final int leastColumns;
    private TableSchema schema;
    private List<String> header = List.of();
    /** Plans by the number of fields in the line; the second kind reads a delete that has only the key. */
    private final Map<Integer, LinePlan> wholeRowPlans = new HashMap<>();

    private final Map<Integer, LinePlan> keyPlans = new HashMap<>();
    private @Nullable LinePlan lastPlan;

    FeedTable(CdcParser parser, String name) {
        this.parser = parser;
        this.name = name;
        schema = parser.tables.schemaOf(name);
        leastColumns =
                Math.max(1, LinePlan.feedColumns(schema, parser.layout).size() - parser.layout.optionalColumns());
    }

    /** Returns how to read the line, given the header above it, which is empty if the feed has none. */
    @SuppressWarnings("ReferenceEquality")
    LinePlan planFor(LineScanner line, boolean delete, List<String> lineHeader) {
        if (lineHeader != header) {
            if (!lineHeader.equals(header)) {
                forgetPlans();
            }
            header = lineHeader;
        }
        if (lastPlan != null && lastPlan.fields() == line.fields()) {
            return lastPlan;
        }
        LinePlan plan = wholeRowPlans.get(line.fields());
        if (plan != null) {
            lastPlan = plan;
            return plan;
        }
        plan = delete ? keyPlans.get(line.fields()) : null;
        return plan != null ? plan : newPlan(line, delete, true);
    }

    private LinePlan newPlan(LineScanner line, boolean delete, boolean mayReread) {
        try {
            List<String> columns = namedColumns();
            List<String> keys = LinePlan.keysAmong(columns, schema);
            for (int width = columns.size(); width >= (header.isEmpty() ? leastColumns : columns.size()); width--) {
                if (fieldsFor(width) == line.fields()) {
                    return remember(wholeRowPlans, columns.subList(0, width));
                }
            }
            if (delete && !keys.isEmpty() && fieldsFor(keys.size()) == line.fields()) {
                return remember(keyPlans, keys);
            }
            if (mayReread && line.fields() > fieldsFor(columns.size()) && tableHasGrown()) {
                return newPlan(line, delete, false);
            }
            throw new BadInputException("%s has %d fields, but table '%s' needs %d for the columns %s%s%s"
                    .formatted(
                            BadInputException.quote(line.wholeText()),
                            line.fields(),
                            name,
                            fieldsFor(columns.size()),
                            Ascii.truncate(columns.toString(), 200, "...]"),
                            delete ? ", or " + fieldsFor(keys.size()) + " for the key alone" : "",
                            Hints.forWidth(line, parser, fieldsFor(columns.size()))));
        } catch (IllegalArgumentException unfit) {
            if (mayReread && tableHasGrown()) {
                return newPlan(line, delete, false);
            }
            throw new BadInputException(
                    (header.isEmpty() ? "" : "the header does not fit: ") + unfit.getMessage(), unfit);
        }
    }

    private List<String> namedColumns() {
        if (header.isEmpty() || !parser.layout.columns().isEmpty()) {
            return LinePlan.feedColumns(schema, parser.layout);
        }
        int width = IntStream.rangeClosed(1, header.size())
                .filter(count -> fieldsFor(count) == header.size())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "its " + header.size() + " fields are too few; check the delimiter"));
        int first = parser.layout.fieldsBefore(
                parser.layout.indexOf(LineLayout.Role.COLUMNS), width, schema.keyIndexes().length);
        return header.subList(first, first + width);
    }

    private int fieldsFor(int columns) {
        return parser.layout.fieldsBefore(parser.layout.parts().size(), columns, schema.keyIndexes().length);
    }

    private LinePlan remember(Map<Integer, LinePlan> plans, List<String> columns) {
        LinePlan plan = new LinePlan(
                schema, parser.layout, parser.values, columns, plans == keyPlans ? namedColumns() : columns);
        plans.put(plan.fields(), plan);
        return plan;
    }

    /** Takes the table's current schema, but only if it merely adds columns; any other change could shift the fields. */
    private boolean tableHasGrown() {
        TableSchema current = parser.tables.schemas().schemaOf(name);
        boolean grown = current.size() > schema.size()
                && current.columns().subList(0, schema.size()).equals(schema.columns());
        if (grown) {
            schema = current;
            forgetPlans();
        }
        return grown;
    }

    private void forgetPlans() {
        wholeRowPlans.clear();
        keyPlans.clear();
        lastPlan = null;
    }
}
