package dev.sluice.sink;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;

/** One writer's metrics. Only {@link #retries} may be changed outside the task thread. */
final class WriterMetrics {
    final AtomicLong retries = new AtomicLong();

    private final Counter records;
    private final Counter bytes;
    private final Counter errors;
    private final Counter folded;
    private final Counter batches;
    private volatile Flush last = new Flush(0, 0, 0, Duration.ZERO, Map.of(), List.of());

    WriterMetrics(SinkWriterMetricGroup group) {
        records = group.getNumRecordsSendCounter();
        bytes = group.getNumBytesSendCounter();
        errors = group.getNumRecordsSendErrorsCounter();
        folded = group.counter("foldedChanges");
        batches = group.counter("batches");
        group.gauge("retries", retries::get);
        group.gauge("batchRows", () -> last.rows());
        group.gauge("flushMillis", () -> last.time().toMillis());
        group.setCurrentSendTimeGauge(() -> last.time().toMillis());
    }

    void flushed(Flush flush, int refused) {
        last = flush;
        records.inc(flush.changes() - refused);
        bytes.inc(flush.bytes());
        folded.inc(flush.changes() - flush.rows());
        batches.inc();
    }

    void refused() {
        errors.inc();
    }
}
