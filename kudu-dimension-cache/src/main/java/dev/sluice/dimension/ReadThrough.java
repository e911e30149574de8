package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.KuduConnection;
import dev.sluice.kudu.internal.KuduTypes;
import dev.sluice.kudu.internal.Scans;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;
import org.jspecify.annotations.Nullable;

/** Asks Kudu, in the background, for keys that the snapshot lacks. One subtask uses it, from its task thread. */
final class ReadThrough implements AutoCloseable {
    private static final int THREADS = 4;

    private final Definition definition;
    private final KuduConnection kudu;
    private final ExecutorService threads = Executors.newFixedThreadPool(
            THREADS,
            new ThreadFactoryBuilder()
                    .setNameFormat("sluice-read-through-%d")
                    .setDaemon(true)
                    .build());
    /** It holds unfinished answers too, so that a burst of one key asks once. */
    private final Cache<PackedRow, Future<List<PackedRow>>> answers;

    private volatile @Nullable KuduTable table;

    ReadThrough(Definition definition, Definition.ReadThroughCache limits) {
        this.definition = definition;
        kudu = new KuduConnection(definition.kudu());
        answers = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(limits.maxKeys())
                .expireAfterWrite(limits.remember())
                .build();
    }

    Future<List<PackedRow>> find(PackedRow key, TableSchema rows) {
        return answers.asMap().computeIfAbsent(key, unknown -> threads.submit(() -> read(key, rows)));
    }

    /** Forgets all answers, which a newer snapshot may contradict. */
    void forget() {
        answers.invalidateAll();
        table = null;
    }

    private List<PackedRow> read(PackedRow key, TableSchema schema) throws IOException, InterruptedException {
        Backoff backoff = new Backoff(
                "read through to table '" + definition.table() + "'",
                definition.kudu().timeout());
        while (true) {
            try {
                KuduTable known = table;
                KuduTable opened = known != null ? known : kudu.open(definition.table());
                table = opened;
                var scan = definition.selection().filtered(kudu.asyncClient().newScannerBuilder(opened), opened);
                key.schema()
                        .names()
                        .forEach(name -> scan.addPredicate(KuduFilter.equalTo(name, requireNonNull(key.get(name)))
                                .toPredicate(opened)));
                checkArgument(
                        KuduTypes.schemaOf(opened).project(schema.names()).equals(schema),
                        "The columns of table '%s' have changed their types since the last refresh",
                        definition.table());
                List<PackedRow> rows = new ArrayList<>();
                Scans.read(scan, schema, (row, deleted) -> rows.add(row));
                return rows;
            } catch (KuduException e) {
                table = null;
                backoff.pauseAfter(e.getStatus().toString());
            }
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        kudu.close();
    }
}
