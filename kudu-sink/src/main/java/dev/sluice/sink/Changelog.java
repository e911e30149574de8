package dev.sluice.sink;

import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Tells {@link KuduSink#forChangelog} how to read records that have a {@link RowKind} and named fields. */
@PublicEvolving
public interface Changelog<T> extends Serializable {
    /** Returns the fields' names, which are matched to columns as {@link TableSchema#match} does. */
    List<String> fieldNames();

    RowKind kindOf(T record);

    /**
     * Returns whether an update may come as two records: an {@code UPDATE_BEFORE} or a {@code DELETE}, and then the new
     * row. If not, deletes are applied at once, and the shuffles before the sink may stay unaligned.
     */
    default boolean hasUpdateBefore() {
        return true;
    }

    /**
     * Returns whether a {@code DELETE} is as likely to start an update as an {@code UPDATE_BEFORE} is, as after a join.
     * An endless job without checkpoints then fails rather than delete, after 10 seconds, a row whose update may only
     * be late.
     */
    default boolean deletesMayStartUpdates() {
        return false;
    }

    /** Returns a field as a class that {@link RowBuilder#set(int, Object)} takes. */
    @Nullable
    Object get(T record, int field);

    /** Sets a cell from a field. Override it to save making the object. */
    default void copy(T record, int field, RowBuilder row, int column) {
        row.set(column, get(record, field));
    }
}
