package dev.sluice.cdc.internal.delimited;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.cdc.internal.values.CellParser;
import dev.sluice.cdc.internal.values.ValueFormats;
import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which field goes to which column, for lines of one table and one width. Not thread-safe. */
final class LinePlan {
    private final RowBuilder row;
    private final int fields;
    private final FieldParser[] image;
    private final FieldParser @Nullable [] oldImage;
    private @Nullable Shortcut shortcut;
    private boolean shortcutIsResolved;

    /**
     * Creates the plan for lines that hold the columns in {@code present}, in a feed whose full lines hold
     * {@code columns}.
     *
     * @throws IllegalArgumentException if the columns do not fit the table
     */
    LinePlan(TableSchema table, LineLayout layout, ValueFormats values, List<String> present, List<String> columns) {
        TableSchema schema = schemaFor(table, layout, columns);
        row = new RowBuilder(schema);
        List<String> keys = keysAmong(present, table);
        fields = layout.fieldsFor(present.size(), keys.size());
        List<FieldParser> current = new ArrayList<>();
        List<FieldParser> old = new ArrayList<>();
        for (int i = 0; i < layout.parts().size(); i++) {
            LineLayout.Part part = layout.parts().get(i);
            int field = layout.fieldsBefore(i, present.size(), keys.size());
            List<String> names = part.role() == LineLayout.Role.BEFORE_KEY
                    ? keys
                    : part.isImage()
                            ? present
                            : List.of(requireNonNullElse(part.storedIn(), LineLayout.SKIPPED_COLUMN));
            for (String name : names) {
                if (!name.equals(LineLayout.SKIPPED_COLUMN)) {
                    FieldParser cell = new FieldParser(field, new CellParser(schema, schema.match(name), values));
                    if (!part.isImage() || part.role() == LineLayout.Role.COLUMNS) {
                        current.add(cell);
                    }
                    if (part.role() != LineLayout.Role.COLUMNS) {
                        old.add(cell);
                    }
                }
                field++;
            }
        }
        image = current.toArray(FieldParser[]::new);
        oldImage = layout.has(LineLayout.Role.BEFORE) || layout.has(LineLayout.Role.BEFORE_KEY)
                ? old.toArray(FieldParser[]::new)
                : null;
    }

    /** Plans for whole lines of a feed without a header, and refuses settings that do not fit the table. */
    LinePlan(TableSchema table, LineLayout layout, ValueFormats values) {
        this(table, layout, values, feedColumns(table, layout), feedColumns(table, layout));
    }

    /**
     * Returns the columns of a line when no header names them: the listed ones, or the table's that no other field
     * fills.
     */
    static List<String> feedColumns(TableSchema table, LineLayout layout) {
        if (!layout.columns().isEmpty()) {
            return layout.columns();
        }
        List<String> stored = layout.storedColumns().stream()
                .map(name -> table.column(table.match(name)).name())
                .toList();
        return table.names().stream().filter(name -> !stored.contains(name)).toList();
    }

    static List<String> keysAmong(List<String> columns, TableSchema table) {
        return columns.stream()
                .filter(name -> !name.equals(LineLayout.SKIPPED_COLUMN)
                        && table.column(table.match(name)).key())
                .toList();
    }

    /**
     * Returns the schema of the changes. It has only the columns that the feed fills, so that an insert leaves the
     * others alone.
     */
    static TableSchema schemaFor(TableSchema table, LineLayout layout, List<String> columns) {
        List<String> filled = Stream.concat(columns.stream(), layout.storedColumns().stream())
                .filter(name -> !name.equals(LineLayout.SKIPPED_COLUMN))
                .toList();
        TableSchema schema = TableSchema.of(
                table.table(),
                Arrays.stream(Beans.columns(table, filled))
                        .sorted()
                        .mapToObj(table::column)
                        .toList());
        checkArgument(
                schema.keyNames().equals(table.keyNames()),
                "The columns %s lack part of the key %s of table '%s'; add it",
                filled,
                table.keyNames(),
                table.table());
        return schema.equals(table) ? table : schema;
    }

    TableSchema schema() {
        return row.schema();
    }

    int fields() {
        return fields;
    }

    /** Returns the quick way to read this plan's ordinary lines, if there is one. */
    @Nullable
    Shortcut shortcut(Syntax syntax, LineLayout layout) {
        if (!shortcutIsResolved) {
            shortcutIsResolved = true;
            shortcut = Shortcut.of(schema(), image, fields, syntax, layout);
        }
        return shortcut;
    }

    /** Reads the row. In a delete, only the key must have values. */
    PackedRow row(LineScanner line, boolean delete) {
        return read(image, line, delete);
    }

    /** Reads the old row, or returns null if the line has none or leaves its key empty. */
    @Nullable
    PackedRow oldRow(LineScanner line) {
        if (oldImage == null) {
            return null;
        }
        for (FieldParser cell : oldImage) {
            if (cell.isKey() && !cell.hasValue(line)) {
                return null;
            }
        }
        return read(oldImage, line, true);
    }

    private PackedRow read(FieldParser[] cells, LineScanner line, boolean onlyKeyRequired) {
        try {
            for (FieldParser cell : cells) {
                cell.parse(line, row, onlyKeyRequired);
            }
        } catch (BadInputException e) {
            row.clear();
            throw e;
        }
        return row.build();
    }
}
