package dev.sluice.cdc.internal.delimited;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.sluice.core.BadInputException;
import dev.sluice.core.TableSchema;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The first line of a message or file, which names the fields. It puts each later line in the order of the parser's
 * layout.
 */
final class Header {
    private static final Pattern OPERATION_NAME =
            Pattern.compile("(?i)[_$]*((cdc|dml|header|ticdc-meta)[_$ -]*)?op(er|eration)?([_ -]?(code|type))?");

    private final DelimitedFormat format;
    private final LineLayout layout;
    private final String text;
    private final int opField;
    private final List<String> names;
    /** Whether a space follows each delimiter, in a feed with text that such a space would become part of. */
    private final boolean spaced;

    private int trailingDelimiters;
    private int writtenOpField;
    private @Nullable String fault;

    /** Reads the header of a feed. {@code table} is null if lines may be for several. */
    Header(LineScanner line, DelimitedFormat format, @Nullable TableSchema table, boolean dmsLoad) {
        this.format = format;
        layout = format.layout();
        text = line.wholeText();
        opField = layout.indexOf(LineLayout.Role.OP);
        writtenOpField = opField;
        names = IntStream.range(0, line.fields())
                .mapToObj(field -> line.text(field).strip())
                .collect(toCollection(ArrayList::new));
        spaced = isSpaced(line)
                && (table == null
                        || table.columns().stream()
                                .anyMatch(column -> column.type().isText()));
        fault = faultOf(line, table);
        if (fault != null) {
            return;
        }
        if (dmsLoad && opField >= 0 && opField <= names.size() && !isOperation(opField)) {
            names.add(opField, "Op");
        }
        dropUnnamedLastFields(table);
        names.replaceAll(name ->
                layout.skippedColumns().stream().anyMatch(name::equalsIgnoreCase) ? LineLayout.SKIPPED_COLUMN : name);
        if (table != null && layout.columns().isEmpty() && opField >= 0 && !isOperation(opField) && !fits(table)) {
            findOperation(table);
        }
    }

    private @Nullable String faultOf(LineScanner line, @Nullable TableSchema table) {
        String shown = BadInputException.quote(text);
        String skip = "set cdc.skip-lines=%d, or more if the header is further down".formatted(layout.skipLines() + 1);
        if (text.matches("(?i)\"?sep=.*")) {
            return "%s names the delimiter for a spreadsheet, and is not the header; %s".formatted(shown, skip);
        }
        if (text.contains("\r") || text.contains("\0")) {
            return "the header holds a control character" + Hints.forLine(line, format);
        }
        if (line.fault() != null) {
            return "in the header, " + line.fault();
        }
        if (table != null && layout.columns().isEmpty()) {
            if (names.stream().anyMatch(name -> isColumn(name, table))) {
                return null;
            }
            String hint = Hints.anyField(text, name -> isColumn(name, table)) ? Hints.forLine(line, format) : "";
            return hint.isEmpty()
                    ? "%s is not the header, as it names none of the columns %s. If it is a title, %s; if it is a row, turn cdc.header off; if its names differ, list cdc.columns"
                            .formatted(shown, Ascii.truncate(table.names().toString(), 200, "...]"), skip)
                    : "the header %s cannot be divided into columns%s".formatted(shown, hint);
        }
        return names.stream().skip(1).allMatch(String::isEmpty)
                        && layout.parts().size() + layout.columns().size() > 2
                ? "%s is not the header, as it names only one field%s. If it is a title, %s"
                        .formatted(shown, Hints.forLine(line, format), skip)
                : null;
    }

    /**
     * Drops unnamed last fields, which only mean that each line ends in a delimiter, unless the settings expect fields
     * there.
     */
    private void dropUnnamedLastFields(@Nullable TableSchema table) {
        int unnamed = Math.max(0, Iterables.indexOf(Lists.reverse(names), name -> !name.isEmpty()));
        int surplus = layout.columns().isEmpty()
                ? unnamed - Iterables.indexOf(Lists.reverse(layout.parts()), LineLayout.Part::isImage)
                : names.size()
                        - layout.fieldsFor(layout.columns().size(), table == null ? 1 : table.keyIndexes().length);
        trailingDelimiters = Math.max(0, Math.min(unnamed, surplus));
        names.subList(names.size() - trailingDelimiters, names.size()).clear();
    }

    private boolean fits(TableSchema table) {
        try {
            LinePlan.schemaFor(table, layout, columnsAmong(names, layout, table));
            return true;
        } catch (IllegalArgumentException unfit) {
            return false;
        }
    }

    /**
     * Finds the operation's field: the only one that names no column or, among several, the one with a name such as
     * "op".
     */
    private void findOperation(TableSchema table) {
        List<Integer> others = IntStream.range(0, names.size())
                .filter(field ->
                        !names.get(field).equals(LineLayout.SKIPPED_COLUMN) && !isColumn(names.get(field), table))
                .boxed()
                .toList();
        List<Integer> candidates = others.size() == 1
                ? others
                : others.stream().filter(this::isOperation).toList();
        if (candidates.size() == 1 && opField < names.size()) {
            writtenOpField = candidates.get(0);
            names.add(opField, names.remove(writtenOpField));
        } else if (others.isEmpty()) {
            fault = "the header has no field for the operation; if every line is an insert, set cdc.fields=columns";
        } else if (!others.contains(opField)) {
            fault = "any of the header's fields %s could be the operation; name the others in cdc.skip-columns"
                    .formatted(Lists.transform(others, names::get));
        }
    }

    private static boolean isSpaced(LineScanner line) {
        int[] bare = IntStream.range(1, line.fields())
                .filter(field -> !line.isQuoted(field) && line.end(field) > line.start(field))
                .toArray();
        return bare.length > 0 && IntStream.of(bare).allMatch(field -> line.bytes(field)[line.start(field)] == ' ');
    }

    private boolean isOperation(int field) {
        return field < names.size() && OPERATION_NAME.matcher(names.get(field)).matches();
    }

    static boolean isColumn(String name, TableSchema table) {
        try {
            return table.match(name) >= 0;
        } catch (IllegalArgumentException unknown) {
            return false;
        }
    }

    /** Returns those of a header's {@link #names} that stand for the row's columns. */
    static List<String> columnsAmong(List<String> names, LineLayout layout, TableSchema table) {
        int keyWidth = table.keyIndexes().length;
        int width = IntStream.rangeClosed(1, names.size())
                .filter(count -> layout.fieldsFor(count, keyWidth) == names.size())
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "its " + names.size() + " fields are too few; check the delimiter"));
        int first = layout.fieldsBefore(layout.indexOf(LineLayout.Role.COLUMNS), width, keyWidth);
        return names.subList(first, first + width);
    }

    /**
     * Refuses a header that has all the listed columns in another order. The list is meant for a header with other
     * names, and would here put values into the wrong columns.
     */
    static void checkOrder(List<String> names, LineLayout layout, TableSchema table) {
        List<Integer> listed = positionsOf(layout.columns(), table);
        List<Integer> named = positionsOf(names, table);
        // A key or an old image may name a column twice, so the listed ones need only come in order among the others.
        Iterator<Integer> rest = named.iterator();
        checkArgument(
                !named.containsAll(listed) || listed.stream().allMatch(column -> Iterators.contains(rest, column)),
                "it has the fields %s, %s %s; remove cdc.columns, or if the header is wrong, skip it with cdc.skip-lines and turn cdc.header off",
                names,
                LineLayout.OTHER_ORDER,
                layout.columns());
    }

    private static List<Integer> positionsOf(List<String> names, TableSchema table) {
        return names.stream()
                .filter(name -> isColumn(name, table))
                .map(table::match)
                .toList();
    }

    /** Returns the names of an {@link #arrange arranged} line's fields. */
    List<String> names() {
        return names;
    }

    /** Returns whether lines need neither arranging nor checking. */
    boolean isPlain() {
        return !spaced && trailingDelimiters == 0 && writtenOpField == opField;
    }

    /** Returns whether the line has exactly this header's text. */
    boolean hasSameTextAs(LineScanner line) {
        return line.hasText(text);
    }

    /** Throws if the header is faulty, so that no line can be read with it. */
    void check() {
        if (fault != null) {
            throw new BadInputException(fault);
        }
    }

    void arrange(LineScanner line) {
        if (fault != null) {
            throw new BadInputException("the line cannot be read without its header: " + fault);
        }
        if (spaced && isSpaced(line)) {
            throw new BadInputException(
                    "the line has a space after each delimiter, as its header has, and text is never trimmed; set cdc.delimiter=%s\\x20, or remove the spaces from the header if those in the rows are meant"
                            .formatted(format.syntax().delimiter()));
        }
        line.dropEmptyLastFields(trailingDelimiters);
        if (writtenOpField != opField) {
            if (line.fields() != names.size()) {
                throw new BadInputException("%s has %d fields, but the header has %d%s"
                        .formatted(
                                BadInputException.quote(line.wholeText()),
                                line.fields(),
                                names.size(),
                                Hints.forWidth(line, format, names.size())));
            }
            line.move(writtenOpField, opField);
        }
    }
}
