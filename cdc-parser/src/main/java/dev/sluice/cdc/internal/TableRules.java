package dev.sluice.cdc.internal;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import dev.sluice.core.BadInputException;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which target table each source table goes to.
 *
 * @param pinned the schemas that were read when the job was built. Keeping them means that a restart after a column was
 *     dropped cannot shift fields into other columns.
 */
public record TableRules(
        SchemaProvider schemas,
        @Nullable String onlyTable,
        Map<String, String> names,
        @Nullable Pattern included,
        Map<String, TableSchema> pinned)
        implements Serializable {

    /** Reads the schemas of all tables that are named: the only one, the mapped ones and {@code otherTables}. */
    public static TableRules of(
            boolean inputNamesItsTables,
            SchemaProvider schemas,
            @Nullable String table,
            Map<String, String> names,
            @Nullable Pattern included,
            Set<String> otherTables) {
        if (!inputNamesItsTables) {
            checkArgument(
                    table != null,
                    "Lines do not name their table; call table(...), set kudu.table in a job, or add 'table' to the fields");
            checkArgument(
                    names.isEmpty() && included == null,
                    "Tables can be mapped or filtered only if lines name them; add 'table' to the fields");
        }
        List<String> known = Streams.concat(Stream.ofNullable(table), names.values().stream(), otherTables.stream())
                .toList();
        return new TableRules(schemas, table, Map.copyOf(names), included, Maps.toMap(known, schemas::schemaOf));
    }

    public boolean includes(String qualified, String bare) {
        return included == null
                || included.matcher(qualified).matches()
                || included.matcher(bare).matches();
    }

    @Nullable
    String mappedName(String qualified, String bare) {
        return names.getOrDefault(qualified, names.get(bare));
    }

    /** Returns the table for a source that no mapping names. */
    String defaultName(String qualified, String bare) {
        if (onlyTable == null) {
            return bare;
        }
        if (!lastPart(onlyTable).equalsIgnoreCase(lastPart(bare))) {
            throw new BadInputException("the line is for table %s, not '%s'; map that table or filter it out"
                    .formatted(BadInputException.quote(qualified), onlyTable));
        }
        return onlyTable;
    }

    /** Returns whether every line that is read is for {@link #onlyTable}, and no other table's are passed over. */
    public boolean isOneTable() {
        return onlyTable != null && names.isEmpty() && included == null;
    }

    private static String lastPart(String name) {
        return name.substring(name.lastIndexOf('.') + 1);
    }
}
