package dev.sluice.kudu;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.KuduTypes;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.annotation.Internal;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduPredicate.ComparisonOp;
import org.apache.kudu.client.KuduTable;

/**
 * A condition on one column, which Kudu evaluates where it can. As in SQL, a null cell passes only {@link #isNull}, and
 * NaN passes no comparison.
 */
@PublicEvolving
public final class KuduFilter implements Serializable {
    private static final long serialVersionUID = 1L;

    private enum Test {
        EQUAL,
        LESS,
        LESS_EQUAL,
        GREATER,
        GREATER_EQUAL,
        IN,
        IS_NULL,
        IS_NOT_NULL
    }

    private final String column;
    private final Test test;
    private final ImmutableList<Object> values;
    private final boolean passesNaN;

    private KuduFilter(String column, Test test, Object... values) {
        this(column, test, ImmutableList.copyOf(values), false);
    }

    private KuduFilter(String column, Test test, ImmutableList<Object> values, boolean passesNaN) {
        this.column = column;
        this.test = test;
        this.values = values;
        this.passesNaN = passesNaN;
    }

    public static KuduFilter equalTo(String column, Object value) {
        return new KuduFilter(column, Test.EQUAL, value);
    }

    public static KuduFilter lessThan(String column, Object value) {
        return new KuduFilter(column, Test.LESS, value);
    }

    public static KuduFilter atMost(String column, Object value) {
        return new KuduFilter(column, Test.LESS_EQUAL, value);
    }

    public static KuduFilter greaterThan(String column, Object value) {
        return new KuduFilter(column, Test.GREATER, value);
    }

    public static KuduFilter atLeast(String column, Object value) {
        return new KuduFilter(column, Test.GREATER_EQUAL, value);
    }

    public static KuduFilter in(String column, Object... values) {
        return new KuduFilter(column, Test.IN, values);
    }

    public static KuduFilter isNull(String column) {
        return new KuduFilter(column, Test.IS_NULL);
    }

    public static KuduFilter isNotNull(String column) {
        return new KuduFilter(column, Test.IS_NOT_NULL);
    }

    public String column() {
        return column;
    }

    /** Returns this condition with NaN ranked above every number, as Flink SQL ranks it beside a decimal. */
    @Internal
    public KuduFilter withNaNAboveAll() {
        return new KuduFilter(column, test, values, test == Test.GREATER || test == Test.GREATER_EQUAL);
    }

    /** Returns whether the condition is a comparison that NaN must not pass. */
    @Internal
    public boolean excludesNaN() {
        return !passesNaN && test != Test.IS_NULL && test != Test.IS_NOT_NULL;
    }

    /** Returns the condition for Kudu to evaluate. Kudu also lets NaN pass some comparisons. */
    @Internal
    public KuduPredicate toPredicate(KuduTable table) {
        TableSchema schema = KuduTypes.schemaOf(table);
        int index = schema.indexOf(column);
        ColumnSchema target = table.getSchema().getColumnByIndex(index);
        List<Object> operands = operands(schema).stream()
                .map(row -> requireNonNull(KuduTypes.toKuduOperand(row, index)))
                .filter(operand -> !(operand instanceof Number number && Double.isNaN(number.doubleValue())))
                .toList();
        return switch (test) {
            case IS_NULL -> KuduPredicate.newIsNullPredicate(target);
            case IS_NOT_NULL -> KuduPredicate.newIsNotNullPredicate(target);
            case IN -> KuduPredicate.newInListPredicate(target, operands);
            default ->
                operands.isEmpty()
                        ? KuduPredicate.newInListPredicate(target, operands)
                        : KuduPredicate.newComparisonPredicate(
                                target, ComparisonOp.valueOf(test.name()), operands.get(0));
        };
    }

    /** Returns the same condition as a predicate that is evaluated locally, on rows of this schema. */
    @Internal
    public Predicate<PackedRow> toTest(TableSchema schema) {
        int index = schema.indexOf(column);
        List<PackedRow> operands = operands(schema);
        return switch (test) {
            case IS_NULL -> row -> !row.hasValue(index);
            case IS_NOT_NULL -> row -> row.hasValue(index);
            default ->
                row -> row.hasValue(index)
                        && operands.stream().anyMatch(operand -> holds(compare(row, operand, index)));
        };
    }

    private List<PackedRow> operands(TableSchema schema) {
        try {
            return values.stream()
                    .map(value -> new RowBuilder(schema).set(column, value).build())
                    .toList();
        } catch (BadInputException e) {
            throw new IllegalArgumentException(
                    "The filter %s does not fit table '%s': %s".formatted(this, schema.table(), e.getMessage()), e);
        }
    }

    /**
     * Returns whether a comparison's result passes the test. {@code order} is its sign, or NaN for values without an
     * order.
     */
    private boolean holds(double order) {
        if (Double.isNaN(order)) {
            return passesNaN;
        }
        return switch (test) {
            case LESS -> order < 0;
            case LESS_EQUAL -> order <= 0;
            case GREATER -> order > 0;
            case GREATER_EQUAL -> order >= 0;
            default -> order == 0;
        };
    }

    private static double compare(PackedRow row, PackedRow operand, int column) {
        return switch (row.schema().column(column).type()) {
            case STRING, VARCHAR, BINARY -> Arrays.compareUnsigned(row.getBytes(column), operand.getBytes(column));
            case BOOL -> Boolean.compare(row.getBoolean(column), operand.getBoolean(column));
            case FLOAT, DOUBLE ->
                row.getDouble(column) == operand.getDouble(column)
                        ? 0
                        : row.getDouble(column) - operand.getDouble(column);
            case DECIMAL -> ((BigDecimal) requireNonNull(row.get(column))).compareTo((BigDecimal) operand.get(column));
            default -> Long.compare(row.getLong(column), operand.getLong(column));
        };
    }

    @Override
    public String toString() {
        return column + " " + test + " " + Arrays.deepToString(values.toArray()) + (passesNaN ? " or NaN" : "");
    }
}
