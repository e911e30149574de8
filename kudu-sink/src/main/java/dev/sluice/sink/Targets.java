package dev.sluice.sink;

import dev.sluice.kudu.internal.Backoff;
import dev.sluice.kudu.internal.KuduConnection;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kudu.client.KuduException;

/** The newest known shape of each table that one writer has met. Thread-safe. */
final class Targets {
    private final KuduConnection kudu;
    private final WriterSettings settings;
    private final AtomicLong retries;
    private final Map<String, Target> byName = new ConcurrentHashMap<>();

    Targets(KuduConnection kudu, WriterSettings settings, AtomicLong retries) {
        this.kudu = kudu;
        this.settings = settings;
        this.retries = retries;
    }

    Target get(String table) throws IOException, InterruptedException {
        Target known = byName.get(table);
        return known != null ? known : reopen(table);
    }

    Target reopen(String table) throws IOException, InterruptedException {
        return reopen(table, backoff("open", table));
    }

    /** Reads the table's schema again, which also makes the client forget which ranges had no partition. */
    Target reopen(String table, Backoff backoff) throws IOException, InterruptedException {
        while (true) {
            try {
                Target target = new Target(kudu.open(table), settings);
                byName.put(table, target);
                return target;
            } catch (KuduException e) {
                retries.incrementAndGet();
                backoff.pauseAfter(e.getStatus().toString());
            }
        }
    }

    Backoff backoff(String verb, String table) {
        return new Backoff("%s table '%s' of Kudu at %s".formatted(verb, table, settings.kudu()), settings.retryFor());
    }
}
