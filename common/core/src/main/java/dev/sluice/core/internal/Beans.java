package dev.sluice.core.internal;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.TableSchema;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/** Finds the fields of a POJO or record that stand for columns: all that are neither static nor transient. */
public final class Beans {
    private Beans() {}

    /** Returns the fields, made accessible. A record's come in the order of its components. */
    public static List<Field> fields(Class<?> type) {
        checkArgument(
                !type.getName().startsWith("java.") && !type.isInterface(),
                "%s is not a POJO or a record; map it with a function of your own",
                type.getName());
        List<Field> fields = new ArrayList<>();
        for (Class<?> level = type; level != null; level = level.getSuperclass()) {
            for (Field field : level.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())
                        && !Modifier.isTransient(field.getModifiers())
                        && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.add(field);
                }
            }
        }
        if (type.isRecord()) {
            List<String> order = Arrays.stream(type.getRecordComponents())
                    .map(RecordComponent::getName)
                    .toList();
            fields.sort(Comparator.comparingInt(field -> order.indexOf(field.getName())));
        }
        return fields;
    }

    /** Returns the column that each name stands for, and refuses two names for one column. */
    public static int[] columns(TableSchema schema, List<String> names) {
        int[] columns = names.stream().mapToInt(schema::match).toArray();
        checkArgument(
                Arrays.stream(columns).distinct().count() == columns.length,
                "Two of the fields %s stand for the same column of table '%s'; remove one",
                names,
                schema.table());
        return columns;
    }
}
