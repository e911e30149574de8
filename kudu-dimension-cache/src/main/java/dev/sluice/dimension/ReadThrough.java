package dev.sluice.dimension;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.internal.KeyReads;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kudu.client.ReplicaSelection;

/** Asks Kudu, in the background, for keys that the snapshot lacks. One subtask uses it, from its task thread. */
final class ReadThrough implements AutoCloseable {
    private static final int THREADS = 4;

    private final KeyReads reads;
    private final ExecutorService threads = Executors.newFixedThreadPool(
            THREADS,
            new ThreadFactoryBuilder()
                    .setNameFormat("sluice-read-through-%d")
                    .setDaemon(true)
                    .build());
    /** The cached answers. Pending ones are included, so that a burst of events with one key asks Kudu once. */
    private final Cache<PackedRow, Future<List<PackedRow>>> answers;

    ReadThrough(Definition definition, Definition.ReadThroughCache limits) {
        reads = new KeyReads(definition.kudu(), definition.selection().filters(), ReplicaSelection.LEADER_ONLY);
        answers = CacheBuilder.newBuilder()
                .concurrencyLevel(1)
                .maximumSize(limits.maxKeys())
                .expireAfterWrite(limits.remember())
                .build();
    }

    Future<List<PackedRow>> find(PackedRow key, TableSchema rows) {
        return answers.asMap().computeIfAbsent(key, unknown -> threads.submit(() -> reads.read(key, rows)));
    }

    /** Forgets all answers, which a newer snapshot may contradict. */
    void forget() {
        answers.invalidateAll();
        reads.reopen();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        reads.close();
    }
}
