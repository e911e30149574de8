package dev.sluice.core;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Enums;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.annotation.PublicEvolving;

/**
 * One column of a {@link TableSchema}.
 *
 * @param size the precision of a decimal, the length in characters of a varchar, otherwise 0
 * @param scale a decimal's digits after the point, otherwise 0
 */
@PublicEvolving
public record Column(String name, ColumnType type, int size, int scale, boolean nullable, boolean key)
        implements Serializable {
    /** Decimals up to this precision fit a {@code long}. */
    public static final int MAX_COMPACT_PRECISION = 18;

    private static final Pattern SPEC = Pattern.compile(
            "([^:]+):\\s*(\\w+)\\s*(?:\\(\\s*(\\d{1,5})\\s*(?:,\\s*(\\d{1,2})\\s*)?\\))?\\s*(?::\\s*(key|required))?",
            Pattern.CASE_INSENSITIVE);

    public Column {
        checkArgument(!name.isEmpty(), "A column needs a name");
        checkArgument(!(key && nullable), "Key column '%s' cannot be nullable", name);
        switch (type) {
            case DECIMAL ->
                checkArgument(
                        size >= 1 && size <= 38 && scale >= 0 && scale <= size,
                        "Column '%s' is decimal(%s,%s); give a precision from 1 to 38 and a scale up to it, as in decimal(9,2)",
                        name,
                        size,
                        scale);
            case VARCHAR ->
                checkArgument(
                        size >= 1 && size <= 65_535 && scale == 0,
                        "Column '%s' is varchar(%s); give a length from 1 to 65535, as in varchar(20)",
                        name,
                        size);
            default -> checkArgument(size == 0 && scale == 0, "Column '%s' is %s, which takes no size", name, type);
        }
    }

    /** Returns a nullable column of a type that takes no size. */
    public static Column of(String name, ColumnType type) {
        return new Column(name, type, 0, 0, true, false);
    }

    /**
     * Reads {@code name:type}, optionally followed by {@code :key} or {@code :required}, as in
     * {@code price:decimal(9,2)}.
     */
    public static Column parse(String spec) {
        Matcher parts = SPEC.matcher(spec.strip());
        checkArgument(
                parts.matches(),
                "Cannot read column '%s'; write name:type, then :key or :required if it is, as in id:int64:key",
                spec);
        ColumnType type = Enums.getIfPresent(ColumnType.class, parts.group(2).toUpperCase(Locale.ROOT))
                .orNull();
        if (type == null) {
            throw new IllegalArgumentException("Column '%s' has an unknown type; use one of %s"
                    .formatted(spec, Arrays.toString(ColumnType.values()).toLowerCase(Locale.ROOT)));
        }
        return new Column(
                parts.group(1).strip(),
                type,
                Integer.parseInt(requireNonNullElse(parts.group(3), "0")),
                Integer.parseInt(requireNonNullElse(parts.group(4), "0")),
                parts.group(5) == null,
                "key".equalsIgnoreCase(parts.group(5)));
    }

    public Column asKey() {
        return new Column(name, type, size, scale, false, true);
    }

    /** Returns whether a cell of one column is, byte for byte, a valid cell of the other. */
    public boolean hasSameTypeAs(Column other) {
        return type == other.type && size == other.size && scale == other.scale;
    }

    /** Returns the type as {@link #parse} reads it. */
    String typeName() {
        return switch (type) {
            case DECIMAL -> "decimal(" + size + "," + scale + ")";
            case VARCHAR -> "varchar(" + size + ")";
            default -> type.name().toLowerCase(Locale.ROOT);
        };
    }

    /**
     * Returns how many bytes this column takes in a row's fixed part. A variable-length column stores only its end
     * offset there.
     */
    int slotWidth() {
        return switch (type) {
            case BOOL, INT8 -> 1;
            case INT16 -> 2;
            case INT32, FLOAT, DATE, STRING, VARCHAR, BINARY -> 4;
            case INT64, DOUBLE, TIMESTAMP -> 8;
            case DECIMAL -> size <= MAX_COMPACT_PRECISION ? 8 : 16;
        };
    }

    @Override
    public String toString() {
        return name + ":" + typeName() + (key ? ":key" : nullable ? "" : ":required");
    }
}
