package dev.sluice.sql;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.BadInputException;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.dimension.DimensionCache;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.kudu.internal.KeyReads;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Finds the rows of a lookup join's key. Flink's generated code names these classes, so they are public. */
@Internal
public abstract class KuduLookup extends LookupFunction {
    private static final long serialVersionUID = 1L;

    final Query query;
    private final RowDataChangelog keyFields;
    private final PackedRowData.Viewer viewer;
    private transient @Nullable RowBuilder key;

    private KuduLookup(Query query, RowType keyType) {
        this.query = query;
        keyFields = new RowDataChangelog(keyType);
        viewer = new PackedRowData.Viewer(query.type());
    }

    abstract List<PackedRow> find(PackedRow keyRow) throws IOException;

    @Override
    public final Collection<RowData> lookup(RowData values) throws IOException {
        PackedRow keyRow = keyOf(values);
        List<PackedRow> rows = keyRow == null ? List.of() : find(keyRow);
        return rows.size() == 1
                ? List.of(viewer.view(rows.get(0)))
                : rows.stream().map(viewer::view).toList();
    }

    /** Returns null for a key that no row can have. */
    private @Nullable PackedRow keyOf(RowData values) {
        if (key == null) {
            key = new RowBuilder(query.table().project(keyFields.fieldNames()));
        }
        try {
            for (int i = 0; i < values.getArity(); i++) {
                if (values.isNullAt(i)) {
                    return null;
                }
                keyFields.copy(values, i, key, i);
            }
            return key.build();
        } catch (BadInputException e) {
            return null;
        }
    }

    /** Asks Kudu each time. */
    public static final class Direct extends KuduLookup {
        private static final long serialVersionUID = 1L;

        private final TableSchema fetched;
        private transient @Nullable KeyReads reads;

        Direct(Query query, RowType keyType) {
            super(query, keyType);
            fetched = query.fetched();
        }

        @Override
        public void open(FunctionContext context) {
            reads = new KeyReads(query.kudu(), query.filters(), query.replicas());
        }

        @Override
        List<PackedRow> find(PackedRow keyRow) throws IOException {
            try {
                return requireNonNull(reads).read(keyRow, fetched);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new IOException("The look-up was cancelled", e);
            }
        }

        @Override
        public void close() {
            if (reads != null) {
                reads.close();
            }
        }
    }

    /** Reads a refreshed copy of the table, which the subtasks of a TaskManager share. */
    public static final class Cached extends KuduLookup {
        private static final long serialVersionUID = 1L;

        private final KuduDimension dimension;
        private transient @Nullable DimensionCache<PackedRow> cache;

        Cached(Query query, RowType keyType, KuduDimension dimension) {
            super(query, keyType);
            this.dimension = dimension;
        }

        @Override
        public void open(FunctionContext context) throws InterruptedException {
            cache = dimension.open(context.getMetricGroup());
        }

        @Override
        List<PackedRow> find(PackedRow keyRow) {
            return requireNonNull(cache).getAll(keyRow);
        }

        @Override
        public void close() {
            if (cache != null) {
                cache.close();
            }
        }
    }
}
