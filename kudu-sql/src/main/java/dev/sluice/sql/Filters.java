package dev.sluice.sql;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.BuiltInFunctionDefinitions;
import org.apache.flink.table.functions.FunctionDefinition;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Translates conditions into filters that pass every row that Flink would. */
record Filters(TableSchema table) {
    private record Comparison(
            BiFunction<String, Object, KuduFilter> columnFirst, BiFunction<String, Object, KuduFilter> valueFirst) {}

    private record Operands(Column column, Object value, boolean columnFirst, boolean isDecimalLiteral) {
        KuduFilter under(Comparison comparison) {
            KuduFilter filter =
                    (columnFirst ? comparison.columnFirst() : comparison.valueFirst()).apply(column.name(), value);
            return isFloating(column) && isDecimalLiteral ? filter.withNaNAboveAll() : filter;
        }
    }

    private static final Map<FunctionDefinition, Comparison> COMPARISONS = Map.of(
            BuiltInFunctionDefinitions.EQUALS, new Comparison(KuduFilter::equalTo, KuduFilter::equalTo),
            BuiltInFunctionDefinitions.LESS_THAN, new Comparison(KuduFilter::lessThan, KuduFilter::greaterThan),
            BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL, new Comparison(KuduFilter::atMost, KuduFilter::atLeast),
            BuiltInFunctionDefinitions.GREATER_THAN, new Comparison(KuduFilter::greaterThan, KuduFilter::lessThan),
            BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL, new Comparison(KuduFilter::atLeast, KuduFilter::atMost));

    Optional<KuduFilter> translate(ResolvedExpression condition) {
        if (condition instanceof FieldReferenceExpression flag) {
            return Optional.of(KuduFilter.equalTo(flag.getName(), true));
        }
        if (!(condition instanceof CallExpression call)) {
            return Optional.empty();
        }
        FunctionDefinition function = call.getFunctionDefinition();
        if (call.getChildren().size() == 1 && call.getChildren().get(0) instanceof FieldReferenceExpression field) {
            return onOneColumn(function, field.getName());
        }
        if (function == BuiltInFunctionDefinitions.OR) {
            return inList(call);
        }
        Comparison comparison = COMPARISONS.get(function);
        return comparison == null ? Optional.empty() : operandsOf(call).map(operands -> operands.under(comparison));
    }

    private static Optional<KuduFilter> onOneColumn(FunctionDefinition function, String column) {
        if (function == BuiltInFunctionDefinitions.IS_NULL) {
            return Optional.of(KuduFilter.isNull(column));
        }
        if (function == BuiltInFunctionDefinitions.IS_NOT_NULL) {
            return Optional.of(KuduFilter.isNotNull(column));
        }
        return function == BuiltInFunctionDefinitions.NOT
                ? Optional.of(KuduFilter.equalTo(column, false))
                : Optional.empty();
    }

    /** Translates an {@code OR} of equalities on one column, which is how the planner writes {@code IN}. */
    private Optional<KuduFilter> inList(CallExpression or) {
        List<Operands> equalities = new ArrayList<>();
        Deque<ResolvedExpression> open = new ArrayDeque<>(or.getResolvedChildren());
        while (!open.isEmpty()) {
            if (!(open.pop() instanceof CallExpression call)) {
                return Optional.empty();
            }
            if (call.getFunctionDefinition() == BuiltInFunctionDefinitions.OR) {
                open.addAll(call.getResolvedChildren());
                continue;
            }
            Optional<Operands> equality = call.getFunctionDefinition() == BuiltInFunctionDefinitions.EQUALS
                    ? operandsOf(call)
                    : Optional.empty();
            if (equality.isEmpty()) {
                return Optional.empty();
            }
            equalities.add(equality.get());
        }
        Column column = equalities.get(0).column();
        return isFloating(column)
                        || equalities.stream().anyMatch(each -> !each.column().equals(column))
                ? Optional.empty()
                : Optional.of(KuduFilter.in(
                        column.name(), equalities.stream().map(Operands::value).toArray()));
    }

    private Optional<Operands> operandsOf(CallExpression call) {
        List<ResolvedExpression> sides = call.getResolvedChildren();
        boolean columnFirst = sides.get(0) instanceof FieldReferenceExpression;
        if (sides.get(columnFirst ? 0 : 1) instanceof FieldReferenceExpression field
                && sides.get(columnFirst ? 1 : 0) instanceof ValueLiteralExpression literal) {
            Column column = table.column(table.indexOf(field.getName()));
            return valueOf(literal, field.getOutputDataType().getLogicalType(), column)
                    .filter(value -> fits(column, value))
                    .map(value -> new Operands(
                            column,
                            value,
                            columnFirst,
                            literal.getOutputDataType().getLogicalType().is(LogicalTypeRoot.DECIMAL)));
        }
        return Optional.empty();
    }

    private static Optional<Object> valueOf(ValueLiteralExpression literal, LogicalType declared, Column column) {
        DataType type = literal.getOutputDataType();
        Optional<Object> value =
                literal.getValueAs(type.getLogicalType().getDefaultConversion()).map(Object.class::cast);
        return switch (column.type()) {
            // Comparing with another timestamp type would depend on the session's time zone.
            case TIMESTAMP ->
                value.filter(
                        time -> type.getLogicalType().is(declared.getTypeRoot()) && !SqlTypes.hidesDigits(declared));
            // 0.0 and -0.0 are one number to Flink, but two to Kudu's client.
            case FLOAT, DOUBLE ->
                value.filter(Number.class::isInstance)
                        .map(number -> ((Number) number).doubleValue())
                        .filter(number -> number != 0
                                && Double.isFinite(number)
                                && (column.type() == ColumnType.DOUBLE || (double) number.floatValue() == number))
                        .map(Object.class::cast);
            // Flink rounds the column when it compares it with a floating-point literal, so that is not pushed down.
            default -> value.filter(number -> !(number instanceof Double || number instanceof Float));
        };
    }

    private boolean fits(Column column, Object value) {
        try {
            new RowBuilder(table).set(column.name(), value);
            return true;
        } catch (BadInputException e) {
            return false;
        }
    }

    private static boolean isFloating(Column column) {
        return column.type() == ColumnType.FLOAT || column.type() == ColumnType.DOUBLE;
    }
}
