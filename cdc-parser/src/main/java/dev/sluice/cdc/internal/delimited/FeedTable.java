package dev.sluice.cdc.internal.delimited;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import dev.sluice.cdc.internal.TableResolver;
import dev.sluice.cdc.internal.values.ValueFormats;
import dev.sluice.core.BadInputException;
import dev.sluice.core.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the {@link LinePlan} for each line of one table. It adapts when the table gains columns, unless that would
 * take a guess. Not thread-safe.
 */
final class FeedTable {
    private final DelimitedFormat format;
    private final LineLayout layout;
    private final ValueFormats values;
    private final String name;
    private final TableResolver resolver;
    private final List<String> knownColumns;
    private final boolean columnsHaveMoved;
    private TableSchema schema;
    private List<String> header = List.of();
    /** Plans by the number of fields in the line; the second kind reads a delete that has only the key. */
    private final Map<Integer, LinePlan> wholeRowPlans = new HashMap<>();

    private final Map<Integer, LinePlan> keyPlans = new HashMap<>();
    private @Nullable LinePlan lastPlan;
    private @Nullable LinePlan tombstonePlan;

    FeedTable(DelimitedFormat format, String name, TableResolver resolver, KnownColumns known) {
        this.format = format;
        this.name = name;
        this.resolver = resolver;
        layout = format.of(name).layout();
        values = format.of(name).values();
        schema = resolver.schemaOf(name);
        List<String> columns = LinePlan.feedColumns(schema, layout);
        knownColumns = known.reconcile(name, columns);
        columnsHaveMoved = layout.followsTheTable() && KnownColumns.haveMoved(knownColumns, columns);
    }

    /** Returns how to read a message's key, whose fields have this layout. */
    LinePlan planForKey(LineLayout keyLayout) {
        if (tombstonePlan == null) {
            tombstonePlan = new LinePlan(schema, keyLayout, values, keyColumns(), filledColumns());
        }
        return tombstonePlan;
    }

    /** Returns whether changes of this schema fill every column of the table. */
    boolean isCoveredBy(TableSchema changes) {
        return changes.size() == schema.size();
    }

    /** Returns the key's columns in the feed's order. */
    List<String> keyColumns() {
        return LinePlan.keysAmong(filledColumns(), schema);
    }

    private List<String> filledColumns() {
        return Stream.concat(layout.storedColumns().stream(), LinePlan.feedColumns(schema, layout).stream())
                .toList();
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
            int leastColumns =
                    header.isEmpty() ? Math.max(1, knownColumns.size() - layout.optionalColumns()) : columns.size();
            for (int width = columns.size(); width >= leastColumns; width--) {
                if (fieldsFor(width) == line.fields()) {
                    return remember(wholeRowPlans, columns.subList(0, width), columns.subList(0, width));
                }
            }
            if (delete && !keys.isEmpty() && fieldsFor(keys.size()) == line.fields()) {
                return remember(keyPlans, keys, columns);
            }
            if (mayReread
                    && layout.acceptsNewColumns()
                    && line.fields() > fieldsFor(columns.size())
                    && tableHasGrown()) {
                return newPlan(line, delete, false);
            }
            throw new BadInputException("%s has %d fields, but table '%s' needs %d for the columns %s%s%s"
                    .formatted(
                            BadInputException.quote(line.wholeText()),
                            line.fields() - line.insertedFields(),
                            name,
                            fieldsFor(columns.size()) - line.insertedFields(),
                            Ascii.truncate(columns.toString(), 200, "...]"),
                            delete ? ", or " + fieldsFor(keys.size()) + " for the key alone" : "",
                            Hints.forWidth(line, format, fieldsFor(columns.size()))));
        } catch (IllegalArgumentException unfit) {
            if (mayReread && tableHasGrown()) {
                return newPlan(line, delete, false);
            }
            throw new BadInputException(
                    header.isEmpty()
                            ? String.valueOf(unfit.getMessage())
                            : "the header does not fit: " + unfit.getMessage() + adviceOnHeader(),
                    unfit);
        }
    }

    private String adviceOnHeader() {
        List<String> unknown = header.stream()
                .skip(layout.indexOf(LineLayout.Role.COLUMNS))
                .filter(column -> !column.equals(LineLayout.SKIPPED_COLUMN) && !Header.isColumn(column, schema))
                .toList();
        return unknown.isEmpty()
                ? ""
                : unknown.contains("")
                        ? ". One of its fields has no name; to pass over it, list the columns in cdc.columns, with - in its place"
                        : ". To pass over what the table lacks, set cdc.skip-columns=" + String.join(",", unknown);
    }

    private List<String> namedColumns() {
        if (!header.isEmpty()) {
            if (layout.columns().isEmpty()) {
                return Header.columnsAmong(header, layout, schema);
            }
            Header.checkOrder(header, layout, schema);
        }
        List<String> columns = LinePlan.feedColumns(schema, layout);
        checkArgument(
                !columnsHaveMoved,
                "table '%s' had the columns %s when the job last ran, and now has %s; list the feed's columns in cdc.columns, or set cdc.accept-new-columns=true if the feed has changed in the same way",
                name,
                knownColumns,
                columns);
        return layout.acceptsNewColumns() ? columns : columns.subList(0, knownColumns.size());
    }

    private int fieldsFor(int columns) {
        return layout.fieldsFor(columns, schema.keyIndexes().length);
    }

    private LinePlan remember(Map<Integer, LinePlan> plans, List<String> inLine, List<String> inChanges) {
        LinePlan plan = new LinePlan(schema, layout, values, inLine, inChanges);
        plans.put(plan.fields(), plan);
        return plan;
    }

    /**
     * Adopts the table's current schema if it only adds columns, and returns whether it did. Any other change could
     * shift the fields.
     */
    private boolean tableHasGrown() {
        TableSchema current = resolver.currentSchemaOf(name);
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
