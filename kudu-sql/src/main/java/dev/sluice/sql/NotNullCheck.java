package dev.sluice.sql;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.table.api.config.ExecutionConfigOptions.NotNullEnforcer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** Enforces {@code NOT NULL} as Flink does before a sink, except that a delete needs only its key. */
final class NotNullCheck implements FilterFunction<RowData> {
    private static final long serialVersionUID = 1L;

    private final RowDataChangelog changelog;
    private final ImmutableList<String> names;
    private final int[] required;
    private final int[] requiredInDeletes;
    private final boolean drops;

    NotNullCheck(RowType type, List<String> key, RowDataChangelog changelog, NotNullEnforcer enforcer) {
        this.changelog = changelog;
        names = ImmutableList.copyOf(type.getFieldNames());
        required = IntStream.range(0, names.size())
                .filter(i -> !type.getTypeAt(i).isNullable())
                .toArray();
        requiredInDeletes = key.stream().mapToInt(names::indexOf).toArray();
        drops = enforcer == NotNullEnforcer.DROP;
    }

    boolean differsFromFlinks() {
        return required.length > requiredInDeletes.length;
    }

    @Override
    public boolean filter(RowData row) {
        for (int field : changelog.kindOf(row) == RowKind.DELETE ? requiredInDeletes : required) {
            if (row.isNullAt(field)) {
                checkArgument(
                        drops,
                        "Column '%s' is NOT NULL, but a row has no value for it; give it one, or drop such rows with 'table.exec.sink.not-null-enforcer' = 'DROP'",
                        names.get(field));
                return false;
            }
        }
        return true;
    }
}
