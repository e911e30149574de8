package dev.sluice.core.internal;

import com.google.common.primitives.Primitives;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Column;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes a POJO or record of each row of one schema. Thread-safe. */
public final class RowToBean<D> implements Function<PackedRow, D> {
    private final Constructor<D> constructor;
    private final List<Field> fields;
    private final int[] columns;
    private final List<UnaryOperator<Object>> readers = new ArrayList<>();

    private RowToBean(Class<D> type, TableSchema schema) {
        fields = Beans.fields(type);
        constructor = constructorOf(type);
        columns = Beans.columns(schema, fields.stream().map(Field::getName).toList());
        for (int i = 0; i < columns.length; i++) {
            Field field = fields.get(i);
            Column column = schema.column(columns[i]);
            readers.add(FieldReaders.find(column.type(), field.getType())
                    .orElseThrow(() ->
                            new IllegalArgumentException("Field '%s' of %s cannot hold column %s; declare it as %s"
                                    .formatted(
                                            field.getName(),
                                            type.getSimpleName(),
                                            column,
                                            column.type().javaClass().getSimpleName()))));
        }
    }

    public static <D> Function<PackedRow, D> of(Class<D> type, TableSchema schema) {
        return type == PackedRow.class ? type::cast : new RowToBean<>(type, schema);
    }

    /** Refuses a type with a field that no column of the schema can fill. */
    public static void checkFits(Class<?> type, TableSchema schema) {
        var unused = of(type, schema);
    }

    public static void checkConstructible(Class<?> type) {
        var unused = constructorOf(type);
    }

    private static <D> Constructor<D> constructorOf(Class<D> type) {
        try {
            Constructor<D> constructor = type.getDeclaredConstructor(
                    type.isRecord()
                            ? Beans.fields(type).stream().map(Field::getType).toArray(Class<?>[]::new)
                            : new Class<?>[0]);
            constructor.setAccessible(true);
            return constructor;
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(
                    type.getName()
                            + " cannot be made from a row; make it a record, or a static class with a constructor without arguments",
                    e);
        }
    }

    /** Returns the object, or throws a {@link BadInputException} for a cell that its field cannot hold. */
    @Override
    public D apply(PackedRow row) {
        @Nullable Object[] values = new Object[columns.length];
        for (int i = 0; i < columns.length; i++) {
            values[i] = valueOfField(i, row);
        }
        try {
            if (constructor.getParameterCount() > 0) {
                return constructor.newInstance(values);
            }
            D bean = constructor.newInstance();
            for (int i = 0; i < columns.length; i++) {
                fields.get(i).set(bean, values[i]);
            }
            return bean;
        } catch (ReflectiveOperationException e) {
            if (e instanceof InvocationTargetException && e.getCause() instanceof BadInputException refusal) {
                throw refusal;
            }
            throw new IllegalStateException(
                    "Cannot make a %s of the row with key %s".formatted(constructor.getName(), row.describeKey()), e);
        }
    }

    private @Nullable Object valueOfField(int index, PackedRow row) {
        Field field = fields.get(index);
        Object value = row.get(columns[index]);
        if (value == null) {
            if (field.getType().isPrimitive()) {
                throw refusal(
                        row,
                        index,
                        "declare field '%s' as %s"
                                .formatted(
                                        field.getName(),
                                        Primitives.wrap(field.getType()).getSimpleName()));
            }
            return null;
        }
        try {
            return readers.get(index).apply(value);
        } catch (IllegalArgumentException e) {
            throw refusal(
                    row,
                    index,
                    "field '%s' cannot hold that (%s), so correct the row or declare the field as %s"
                            .formatted(
                                    field.getName(),
                                    e.getMessage(),
                                    value.getClass().getSimpleName()));
        }
    }

    private BadInputException refusal(PackedRow row, int index, String remedy) {
        int column = columns[index];
        return new BadInputException("Column '%s' is %s in the row with key %s of table '%s'; %s"
                .formatted(
                        row.schema().column(column).name(),
                        row.isMissing(column) ? "missing" : BadInputException.quote(row.get(column)),
                        row.describeKey(),
                        row.schema().table(),
                        remedy));
    }
}
