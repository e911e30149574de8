package dev.sluice.cdc.internal.delimited;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.Enums;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import dev.sluice.cdc.LineKind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the fields of a line mean. */
public record LineLayout(
        List<Part> parts,
        List<String> columns,
        int optionalColumns,
        boolean acceptsNewColumns,
        boolean header,
        int skipLines,
        List<String> skippedColumns,
        Map<String, LineKind> kinds)
        implements Serializable {
    static final String SKIPPED_COLUMN = "-";
    /** What a bad line's reason says if its header contradicts the listed columns. */
    public static final String OTHER_ORDER = "in another order than cdc.columns, which lists";

    public LineLayout {
        checkCount("optional columns", optionalColumns);
        checkCount("skipped lines", skipLines);
    }

    public enum Role {
        OP,
        TABLE,
        SCHEMA,
        SKIP,
        COLUMNS,
        BEFORE,
        BEFORE_KEY
    }

    /** One field, or one image of the row. */
    public record Part(Role role, @Nullable String storedIn) implements Serializable {
        static final Part SKIP = new Part(Role.SKIP, null);

        boolean isImage() {
            return role == Role.COLUMNS || role == Role.BEFORE || role == Role.BEFORE_KEY;
        }

        static Part parse(String token) {
            int at = token.indexOf('@');
            String name = at < 0 ? token : token.substring(0, at).strip();
            Role role = name.isEmpty()
                    ? Role.SKIP
                    : Enums.getIfPresent(
                                    Role.class, name.toUpperCase(Locale.ROOT).replace('-', '_'))
                            .orNull();
            Part part = role == null
                    ? null
                    : new Part(role, at < 0 ? null : token.substring(at + 1).strip());
            if (part == null || (part.isImage() && at >= 0)) {
                throw new IllegalArgumentException(
                        "'%s' is no kind of field; use op, table, schema, skip, @column, columns, before or before-key"
                                .formatted(token));
            }
            return part;
        }
    }

    /** Returns the kind of a line whose operation is this one byte, or null. */
    @Nullable
    LineKind kindOfLetter(int letter) {
        return letter < 128 ? kinds.get(String.valueOf(Ascii.toUpperCase((char) letter))) : null;
    }

    public static List<Part> partsOf(String fields, int skip, int skipTrailing) {
        checkCount("skipped fields", skip);
        checkCount("skipped trailing fields", skipTrailing);
        List<Part> parts = new ArrayList<>(Splitter.on(',')
                .trimResults()
                .omitEmptyStrings()
                .splitToStream(fields)
                .map(Part::parse)
                .toList());
        List<Role> roles =
                parts.stream().map(Part::role).filter(role -> role != Role.SKIP).toList();
        checkArgument(
                roles.contains(Role.COLUMNS)
                        && Set.copyOf(roles).size() == roles.size()
                        && !(roles.contains(Role.BEFORE) && roles.contains(Role.BEFORE_KEY)),
                "The fields '%s' must have 'columns', at most one old image, and nothing but 'skip' or '@column' twice",
                fields);
        int firstImage = Iterables.indexOf(parts, Part::isImage);
        checkArgument(
                parts.stream().skip(firstImage).allMatch(part -> part.isImage() || part.role() == Role.SKIP),
                "In the fields '%s', put op, table and schema before the columns",
                fields);
        checkArgument(
                !roles.contains(Role.SCHEMA) || roles.contains(Role.TABLE),
                "The fields '%s' have a schema but no table; use skip for it",
                fields);
        parts.addAll(firstImage, Collections.nCopies(skip, Part.SKIP));
        parts.addAll(Collections.nCopies(skipTrailing, Part.SKIP));
        return List.copyOf(parts);
    }

    public static Map<String, LineKind> kindsOf(Map<LineKind, List<String>> codes) {
        Map<String, LineKind> kinds = new LinkedHashMap<>();
        codes.forEach((kind, kindCodes) -> kindCodes.forEach(code -> checkArgument(
                kinds.put(code.strip().toUpperCase(Locale.ROOT), kind) == null,
                "The operation code '%s' has two meanings; give the other kind of line its own codes",
                code)));
        return ImmutableMap.copyOf(kinds);
    }

    private static void checkCount(String what, int count) {
        checkArgument(
                count >= 0 && count < Syntax.MAX_FIELDS,
                "The number of %s is %s; it must be from 0 to %s",
                what,
                count,
                Syntax.MAX_FIELDS - 1);
    }

    /** Returns the layout of lines that have only these of the fields. */
    LineLayout keepingOnly(List<Role> roles) {
        List<Part> kept = parts.stream()
                .filter(part -> roles.contains(part.role()))
                .map(part -> new Part(part.role(), null))
                .toList();
        return new LineLayout(
                kept, columns, optionalColumns, acceptsNewColumns, header, skipLines, skippedColumns, kinds);
    }

    /** Returns whether nothing but the table's own order says which field is which column. */
    boolean followsTheTable() {
        return !header && columns.isEmpty();
    }

    /** Returns a role's place among the parts, or -1. Before the first image, that is also its field. */
    int indexOf(Role role) {
        return Iterables.indexOf(parts, part -> part.role() == role);
    }

    public boolean has(Role role) {
        return indexOf(role) >= 0;
    }

    List<String> storedColumns() {
        return parts.stream().map(Part::storedIn).filter(Objects::nonNull).toList();
    }

    /** Returns the number of fields in a line, given an image's width and its key's. */
    int fieldsFor(int width, int keyWidth) {
        return fieldsBefore(parts.size(), width, keyWidth);
    }

    /** Returns the number of fields that the parts before {@code end} take, given an image's width and its key's. */
    int fieldsBefore(int end, int width, int keyWidth) {
        return parts.stream()
                .limit(end)
                .mapToInt(part -> part.role() == Role.BEFORE_KEY ? keyWidth : part.isImage() ? width : 1)
                .sum();
    }
}
