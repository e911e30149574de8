package dev.sluice.sql;

import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.ParserInternals;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Parsers;
import dev.sluice.core.options.RenamedOptions;
import dev.sluice.versions.VersionCheck;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The format {@code delimited-cdc} of one table: a {@link CdcParser} whose changes become an upsert changelog, or rows
 * that name their operation.
 */
final class DelimitedFormat {
    static final String IDENTIFIER = "delimited-cdc";

    private static final String OPERATION_COLUMN = "operation-column";
    private static final String KEY_COLUMNS = "key-columns";
    static final String TOMBSTONES = "tombstones";

    static {
        VersionCheck.run();
    }

    /**
     * The parser's options that SQL cannot use: a SQL row has no missing cells, a DDL describes one table, and its
     * columns are fixed.
     */
    private static final Set<ConfigOption<?>> UNSUPPORTED = Set.of(
            CdcOptions.MISSING,
            CdcOptions.OPTIONAL_COLUMNS,
            CdcOptions.ACCEPT_NEW_COLUMNS,
            CdcOptions.TABLE_NAMES,
            CdcOptions.FOR_TABLE);

    private static final List<ConfigOption<?>> PARSER_OPTIONS = Stream.concat(
                    CdcOptions.ALL.stream(), KuduOptions.DEAD_LETTERS.stream())
            .filter(option -> !UNSUPPORTED.contains(option))
            .toList();

    /** Flink wants a format's options declared without its prefix, but users know them with it. */
    private static final RenamedOptions DECLARED = withPrefix("");

    private static final RenamedOptions AS_TYPED = withPrefix(IDENTIFIER + ".");

    /** What Flink's two kinds of format factory share. */
    abstract static class Factory implements org.apache.flink.table.factories.Factory {
        @Override
        public final String factoryIdentifier() {
            return IDENTIFIER;
        }

        @Override
        public final Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public final Set<ConfigOption<?>> optionalOptions() {
            return Stream.concat(
                            Stream.of(OPERATION_COLUMN, KEY_COLUMNS).map(KuduOptions::text),
                            DECLARED.options().stream())
                    .collect(Collectors.toSet());
        }
    }

    private final String table;
    private final Map<String, String> given;
    private final List<String> key;
    private final @Nullable OperationColumn operation;
    private final boolean hasOperations;

    DelimitedFormat(DynamicTableFactory.Context context, ReadableConfig options) {
        table = context.getObjectIdentifier().getObjectName();
        given = new TreeMap<>(((Configuration) options).toMap());
        CdcParserBuilder parser = configuredParser();
        hasOperations = ParserInternals.linesNameTheirOperation(parser);
        KuduOptions.refuseIf(
                ParserInternals.linesNameTheirTable(parser) && !given.containsKey("include-tables"),
                "The lines of table '%s' name their source table; say which to read with '%s.include-tables'"
                        .formatted(table, IDENTIFIER));
        RowType type = SqlTypes.rowType(context.getPhysicalRowDataType());
        List<String> primaryKey = SqlTypes.primaryKey(context.getCatalogTable().getResolvedSchema());
        operation = Optional.ofNullable(given.get(OPERATION_COLUMN))
                .map(name -> OperationColumn.of(type, IDENTIFIER + "." + OPERATION_COLUMN, name))
                .orElse(null);
        if (operation == null) {
            key = primaryKey;
            KuduOptions.refuseIf(
                    (hasOperations && key.isEmpty()) || given.containsKey(KEY_COLUMNS),
                    "The lines of table '%s' update and delete rows by key; declare a PRIMARY KEY, or set both '%2$s.%3$s' and '%2$s.%4$s'"
                            .formatted(table, IDENTIFIER, OPERATION_COLUMN, KEY_COLUMNS));
        } else {
            key = List.of(Parsers.array(given.getOrDefault(KEY_COLUMNS, "")));
            checkRowsOfOperations(type, operation, primaryKey);
        }
    }

    private void checkRowsOfOperations(RowType type, OperationColumn column, List<String> primaryKey) {
        // A primary key is refused, because the planner would take it to mean that no two rows share the key.
        List<String> names = column.removedFrom(type).getFieldNames();
        KuduOptions.refuseIf(
                !primaryKey.isEmpty() || key.isEmpty() || !names.containsAll(key),
                "Table '%s' has a row for each change to a key; declare no PRIMARY KEY, and set '%s.%s' to some of %s"
                        .formatted(table, IDENTIFIER, KEY_COLUMNS, names));
        type.getFields()
                .forEach(field -> KuduOptions.refuseIf(
                        !field.getType().isNullable() && !key.contains(field.getName()),
                        "A delete in table '%s' may hold only its key; declare column '%s' nullable"
                                .formatted(table, field.getName())));
    }

    ChangelogMode mode() {
        return hasOperations && operation == null ? ChangelogMode.upsert() : ChangelogMode.insertOnly();
    }

    boolean saysWhatTombstonesDo() {
        return given.containsKey(TOMBSTONES);
    }

    boolean dependsOnOrder() {
        return hasOperations;
    }

    /**
     * Returns the parser for lines that hold these columns. A connector may fill the table's others, as from a
     * message's key.
     */
    CdcParser parserOf(RowType physical) {
        RowType columns = operation == null ? physical : operation.removedFrom(physical);
        KuduOptions.refuseIf(
                hasOperations && !columns.getFieldNames().containsAll(key),
                "The lines of table '%s' must hold the key %s, but only %s are read from them; use %s as the value's format, with 'value.fields-include' = 'ALL'"
                        .formatted(table, key, columns.getFieldNames(), IDENTIFIER));
        TableSchema schema = SqlTypes.toSchema(table, columns, key);
        CdcParserBuilder parser = configuredParser().schemas(name -> TableSchema.of(name, schema.columns()));
        return (ParserInternals.linesNameTheirTable(parser) ? parser : parser.table(table)).build();
    }

    ChangeRows rowsOf(RowType physical, boolean generic) {
        return new ChangeRows(physical, operation, generic);
    }

    private CdcParserBuilder configuredParser() {
        Configuration typed = new Configuration();
        given.forEach((name, text) -> typed.setString(IDENTIFIER + "." + name, text));
        return CdcParser.from(AS_TYPED.forBuilderFromSql(typed));
    }

    private static RenamedOptions withPrefix(String prefix) {
        return RenamedOptions.of(PARSER_OPTIONS, key -> List.of(prefix + key.replace("cdc.", "")));
    }
}
