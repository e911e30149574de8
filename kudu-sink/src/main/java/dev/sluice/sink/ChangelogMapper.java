package dev.sluice.sink;

import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Beans;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Maps the records that a {@link Changelog} describes. */
final class ChangelogMapper<T> extends RowKindMapper<T> {
    private static final long serialVersionUID = 1L;

    private final Changelog<T> changelog;
    private final int[] columns;

    ChangelogMapper(TableSchema schema, Changelog<T> changelog, Options options) {
        super(schema, options);
        this.changelog = changelog;
        columns = Beans.columns(schema, changelog.fieldNames());
    }

    @Override
    RowKind kindOf(T input) {
        return changelog.kindOf(input);
    }

    @Override
    boolean deletesMayStartUpdates(List<Transformation<?>> steps) {
        return changelog.deletesMayStartUpdates();
    }

    @Override
    boolean needsWholeUpdates() {
        return changelog.hasUpdateBefore() && super.needsWholeUpdates();
    }

    @Override
    Optional<int[]> declaredColumns() {
        return Optional.of(columns);
    }

    @Override
    int[] columnsOf(T input) {
        return columns;
    }

    @Override
    @Nullable
    Object field(T input, int index) {
        return changelog.get(input, index);
    }

    @Override
    void copy(T input, int index, RowBuilder row, int column) {
        changelog.copy(input, index, row, column);
    }
}
