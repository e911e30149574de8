package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Primitives;
import dev.sluice.core.Column;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a POJO or record of a row. */
final class RowToBean<D> implements Function<PackedRow, D> {
    private static final Map<Class<?>, Set<Class<?>>> WIDENINGS = Map.of(
            Short.class,
            Set.of(Byte.class),
            Integer.class,
            Set.of(Byte.class, Short.class),
            Long.class,
            Set.of(Byte.class, Short.class, Integer.class),
            Double.class,
            Set.of(Float.class));

    private final Constructor<D> constructor;
    private final List<Field> fields;
    private final int[] columns;

    private RowToBean(Class<D> type, TableSchema schema) {
        fields = Beans.fields(type);
        constructor = constructorOf(type);
        columns = Beans.columns(schema, fields.stream().map(Field::getName).toList());
        for (int i = 0; i < columns.length; i++) {
            Class<?> wanted = Primitives.wrap(fields.get(i).getType());
            Column column = schema.column(columns[i]);
            Class<?> held = column.type().javaClass();
            checkArgument(
                    wanted.isAssignableFrom(held)
                            || WIDENINGS.getOrDefault(wanted, Set.of()).contains(held),
                    "Field '%s' of %s cannot hold column %s; declare it as %s",
                    fields.get(i).getName(),
                    type.getSimpleName(),
                    column,
                    held.getSimpleName());
        }
    }

    static <D> Function<PackedRow, D> of(Class<D> type, TableSchema schema) {
        return type == PackedRow.class ? type::cast : new RowToBean<>(type, schema);
    }

    /** Refuses a type with a field that no column of the schema can fill. */
    static void checkFits(Class<?> type, TableSchema schema) {
        var unused = of(type, schema);
    }

    static void checkConstructible(Class<?> type) {
        constructorOf(type).setAccessible(true);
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

    @Override
    public D apply(PackedRow row) {
        @Nullable Object[] values = new Object[columns.length];
        for (int i = 0; i < columns.length; i++) {
            values[i] = valueFor(fields.get(i), row, columns[i]);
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
            throw new IllegalStateException(
                    "Cannot make a %s of the row with key %s".formatted(constructor.getName(), row.describeKey()), e);
        }
    }

    private static @Nullable Object valueFor(Field field, PackedRow row, int column) {
        Object value = row.get(column);
        Class<?> type = field.getType();
        if (value == null && type.isPrimitive()) {
            throw new IllegalStateException(
                    "Column '%s' is null in the row with key %s of table '%s'; declare field '%s' as %s"
                            .formatted(
                                    row.schema().column(column).name(),
                                    row.describeKey(),
                                    row.schema().table(),
                                    field.getName(),
                                    Primitives.wrap(type).getSimpleName()));
        }
        // Reflection widens a number into a primitive field, but not into a boxed one.
        if (value instanceof Number number && !type.isPrimitive() && !type.isInstance(number)) {
            return type == Long.class
                    ? (Object) number.longValue()
                    : type == Integer.class
                            ? (Object) number.intValue()
                            : type == Short.class ? (Object) number.shortValue() : (Object) number.doubleValue();
        }
        return value;
    }
}
