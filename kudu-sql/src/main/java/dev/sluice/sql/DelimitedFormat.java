package dev.sluice.sql;

import dev.sluice.cdc.CdcOption;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.Dialect;
import dev.sluice.core.Change;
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
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** The format {@code delimited-cdc} of one table: a {@link CdcParser} whose changes become an upsert changelog. */
record DelimitedFormat(CdcParser parser, RowType type, ChangelogMode mode) {
    static final String IDENTIFIER = "delimited-cdc";
    private static final String DIALECT = "dialect";
    private static final String DEAD_LETTERS = "dead-letters.folder";
    /** A SQL row has no missing cells, and a table is one table. */
    static final List<CdcOption> OPTIONS = CdcOption.ALL.stream()
            .filter(option -> !Set.of("missing", "optional-columns", "table.*").contains(option.name()))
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
                            Stream.of(DIALECT, DEAD_LETTERS), OPTIONS.stream().map(CdcOption::name))
                    .map(name -> name.endsWith(".*")
                            ? ConfigOptions.key(name.replace(".*", ""))
                                    .mapType()
                                    .noDefaultValue()
                            : ConfigOptions.key(name).stringType().noDefaultValue())
                    .collect(Collectors.toSet());
        }
    }

    static DelimitedFormat of(DynamicTableFactory.Context context, ReadableConfig options) {
        Map<String, String> given = new TreeMap<>(((Configuration) options).toMap());
        CdcParserBuilder parser = CdcParser.dialect(
                applying(DIALECT, given.getOrDefault(DIALECT, "plain"), Parsers.oneOf(Dialect.class)));
        given.forEach((name, text) -> OPTIONS.forEach(option -> option.memberOf(name)
                .ifPresent(
                        member -> applying(name, text, value -> option.action().apply(parser, member, value)))));
        Optional.ofNullable(given.get(DEAD_LETTERS)).map(DeadLetterFolder::at).ifPresent(parser::deadLetters);

        String table = context.getObjectIdentifier().getObjectName();
        RowType type = SqlTypes.rowType(context.getPhysicalRowDataType());
        List<String> key = SqlTypes.primaryKey(context.getCatalogTable().getResolvedSchema());
        KuduOptions.refuseIf(
                parser.linesNameTheirOperation() && key.isEmpty(),
                "The lines of table '%s' update and delete rows by key; declare a PRIMARY KEY".formatted(table));
        KuduOptions.refuseIf(
                parser.linesNameTheirTable() && !given.containsKey("include-tables"),
                "The lines of table '%s' name their source table; say which to read with '%s.include-tables'"
                        .formatted(table, IDENTIFIER));
        TableSchema schema = SqlTypes.toSchema(table, type, key);
        parser.schemas(name -> TableSchema.of(name, schema.columns()));
        return new DelimitedFormat(
                (parser.linesNameTheirTable() ? parser : parser.table(table)).build(),
                type,
                parser.linesNameTheirOperation() ? ChangelogMode.upsert() : ChangelogMode.insertOnly());
    }

    private static <T> T applying(String name, String text, Function<String, T> action) {
        try {
            return action.apply(text);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw new ValidationException(
                    "Cannot use '%s.%s' = '%s': %s".formatted(IDENTIFIER, name, text, e.getMessage()), e);
        }
    }

    /** Refuses a connector that gives the format only some of the table's columns. */
    PackedRowData.Viewer viewerOf(DataType physical) {
        KuduOptions.refuseIf(
                !type.getFieldNames().containsAll(SqlTypes.rowType(physical).getFieldNames()),
                "The format " + IDENTIFIER + " reads whole rows; use it as the value's format, without a key prefix");
        return new PackedRowData.Viewer(SqlTypes.rowType(physical));
    }

    static RowData toRow(Change change, PackedRowData.Viewer viewer) {
        RowData row = viewer.view(change.row());
        row.setRowKind(
                switch (change.operation()) {
                    case INSERT -> RowKind.INSERT;
                    case UPSERT, UPDATE -> RowKind.UPDATE_AFTER;
                    case DELETE -> RowKind.DELETE;
                });
        return row;
    }
}
