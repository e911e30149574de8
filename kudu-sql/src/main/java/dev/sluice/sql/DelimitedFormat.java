package dev.sluice.sql;

import dev.sluice.cdc.CdcOption;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.Dialect;
import dev.sluice.core.DeadLetterFolder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Parsers;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The format {@code delimited-cdc} of one table: a {@link CdcParser} whose changes become an upsert changelog, or rows that name their operation. */
final class DelimitedFormat {
    static final String IDENTIFIER = "delimited-cdc";
    private static final String DIALECT = "dialect";
    private static final String DEAD_LETTERS = "dead-letters.folder";
    private static final String OPERATION_COLUMN = "operation-column";
    private static final String KEY_COLUMNS = "key-columns";
    static final String TOMBSTONES = "tombstones";
    /** A SQL row has no missing cells, a table is one table, and its DDL does not grow. */
    private static final Set<String> UNSUPPORTED =
            Set.of("missing", "optional-columns", "table.*", "accept-new-columns");

    static final List<CdcOption> OPTIONS = CdcOption.ALL.stream()
            .filter(option -> !UNSUPPORTED.contains(option.name()))
            .toList();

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
                            Stream.of(DIALECT, DEAD_LETTERS, OPERATION_COLUMN, KEY_COLUMNS),
                            OPTIONS.stream().map(CdcOption::name))
                    .map(name -> name.endsWith(".*")
                            ? ConfigOptions.key(name.replace(".*", ""))
                                    .mapType()
                                    .noDefaultValue()
                            : ConfigOptions.key(name).stringType().noDefaultValue())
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
        hasOperations = parser.linesNameTheirOperation();
        KuduOptions.refuseIf(
                parser.linesNameTheirTable() && !given.containsKey("include-tables"),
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
        // The planner would take a primary key to mean that no two rows share it.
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

    /** Returns the parser for lines that hold these columns. A connector may fill the table's others, as from a message's key. */
    CdcParser parserOf(RowType physical) {
        RowType columns = operation == null ? physical : operation.removedFrom(physical);
        KuduOptions.refuseIf(
                hasOperations && !columns.getFieldNames().containsAll(key),
                "The lines of table '%s' must hold the key %s, but only %s are read from them; use %s as the value's format, with 'value.fields-include' = 'ALL'"
                        .formatted(table, key, columns.getFieldNames(), IDENTIFIER));
        TableSchema schema = SqlTypes.toSchema(table, columns, key);
        CdcParserBuilder parser = configuredParser().schemas(name -> TableSchema.of(name, schema.columns()));
        return (parser.linesNameTheirTable() ? parser : parser.table(table)).build();
    }

    ChangeRows rowsOf(RowType physical, boolean generic) {
        return new ChangeRows(physical, operation, generic);
    }

    private CdcParserBuilder configuredParser() {
        CdcParserBuilder parser = CdcParser.dialect(
                applying(DIALECT, given.getOrDefault(DIALECT, "plain"), Parsers.oneOf(Dialect.class)));
        given.forEach((name, text) -> OPTIONS.forEach(option -> option.memberOf(name)
                .ifPresent(
                        member -> applying(name, text, value -> option.action().apply(parser, member, value)))));
        Optional.ofNullable(given.get(DEAD_LETTERS)).map(DeadLetterFolder::at).ifPresent(parser::deadLetters);
        return parser;
    }

    private static <T> T applying(String name, String text, Function<String, T> action) {
        try {
            return action.apply(text);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new ValidationException(
                    "Cannot use '%s.%s' = '%s': %s".formatted(IDENTIFIER, name, text, e.getMessage()), e);
        }
    }
}
