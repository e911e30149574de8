package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.Operation;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Configures a {@link KuduSink}. The defaults are safe and fast; limits apply to each subtask. */
public final class KuduSinkBuilder<T> {
    private final KuduCluster kudu;
    private final @Nullable String table;
    private final SinkTopology.@Nullable MapperFactory<T> mappers;
    private final List<NewTable> newTables = new ArrayList<>();
    private FieldMapper.Options fields = FieldMapper.Options.DEFAULT;
    private long maxBatchRows = 50_000;
    private long maxBatchBytes = 32 << 20;
    private long maxCellBytes = 64 << 10;
    private Duration flushInterval = Duration.ofMillis(500);
    private Duration retryFor = Duration.ofMinutes(2);
    private DeadLetterQueue.Policy badRows = DeadLetterQueue.Policy.FAIL;
    private @Nullable String versionColumn;
    private boolean anyOrder;
    private Duration versionRetention = Duration.ofDays(7);
    private KuduWriter.Factory writers = KuduWriter::new;

    KuduSinkBuilder(KuduCluster kudu, @Nullable String table, SinkTopology.@Nullable MapperFactory<T> mappers) {
        this.kudu = kudu;
        this.table = table;
        this.mappers = mappers;
    }

    /** Sets what a POJO, a record or an added Flink row does to the table. The default is {@link Operation#UPSERT}. */
    public KuduSinkBuilder<T> operation(Operation operation) {
        fields = new FieldMapper.Options(operation, fields.nullsAreMissing(), fields.cutFractions());
        return this;
    }

    /** Makes a null field of a POJO, record or Flink row leave its cell as it is, instead of setting it to null. */
    public KuduSinkBuilder<T> nullsAreMissing() {
        fields = new FieldMapper.Options(fields.operation(), true, fields.cutFractions());
        return this;
    }

    /** Cuts a time in a POJO, record or Flink row to the microsecond, which is Kudu's precision, instead of refusing a finer one. */
    public KuduSinkBuilder<T> cutFractions() {
        fields = new FieldMapper.Options(fields.operation(), fields.nullsAreMissing(), true);
        return this;
    }

    /** Creates this table when the job is submitted, unless it exists. */
    public KuduSinkBuilder<T> createIfAbsent(NewTable newTable) {
        newTables.add(newTable);
        return this;
    }

    /** Flushes once a batch holds this many distinct keys. The default is 50,000. */
    public KuduSinkBuilder<T> maxBatchRows(int rows) {
        maxBatchRows = Checks.positive("maxBatchRows", rows);
        return this;
    }

    /** Flushes once a batch takes this much heap. The default is 32 MiB, and a subtask holds at most two batches. */
    public KuduSinkBuilder<T> maxBatchBytes(long bytes) {
        maxBatchBytes = Checks.positive("maxBatchBytes", bytes);
        return this;
    }

    /** Flushes a batch this long after its first change, or as soon after as the one before has landed. The default is 500 ms. */
    public KuduSinkBuilder<T> flushInterval(Duration interval) {
        flushInterval = Checks.positive("flushInterval", interval);
        return this;
    }

    /** Retries through an outage for this long, and then fails the job. The default is 2 minutes. */
    public KuduSinkBuilder<T> retryFor(Duration outage) {
        retryFor = Checks.positive("retryFor", outage);
        return this;
    }

    /** Tells the sink the tablet servers' {@code max_cell_size_bytes}, if that is not the usual 64 KiB. */
    public KuduSinkBuilder<T> maxCellBytes(int bytes) {
        maxCellBytes = Checks.positive("maxCellBytes", bytes);
        return this;
    }

    /** Sets bad rows aside instead of failing the job, within {@link ErrorBudget#DEFAULT}. */
    public KuduSinkBuilder<T> deadLetters(DeadLetterDestination destination) {
        return deadLetters(destination, ErrorBudget.DEFAULT);
    }

    public KuduSinkBuilder<T> deadLetters(DeadLetterDestination destination, ErrorBudget budget) {
        badRows = DeadLetterQueue.Policy.of(destination, budget);
        return this;
    }

    /**
     * Drops a change whose value in this column is below one already seen for its key. The column holds an integer, a
     * decimal, a date or a timestamp, and every change needs it, deletes too. The versions are Flink state, kept for 7
     * days after a key's last change, so the sink needs a {@code uid}.
     */
    public KuduSinkBuilder<T> versionColumn(String column) {
        return versionColumn(column, versionRetention);
    }

    public KuduSinkBuilder<T> versionColumn(String column, Duration retention) {
        versionColumn = column;
        versionRetention = Checks.positive("The versions' retention", retention);
        return this;
    }

    /**
     * Says that it does not matter which of a key's changes lands last. Without this or a {@link #versionColumn}, the job fails when
     * one key's changes come from two partitions of a topic, or out of their offsets' order.
     */
    public KuduSinkBuilder<T> anyOrder() {
        anyOrder = true;
        return this;
    }

    /** Uses a subclass of {@link KuduWriter}, as in {@code writer(AuditingWriter::new)}. */
    public KuduSinkBuilder<T> writer(KuduWriter.Factory factory) {
        writers = Checks.serializable("The writer factory", factory);
        return this;
    }

    public KuduSink<T> build() {
        checkArgument(
                mappers != null || fields.equals(FieldMapper.Options.DEFAULT),
                "operation, nullsAreMissing and cutFractions do not apply to changes, which are final as they are; remove them");
        WriterSettings settings = new WriterSettings(
                kudu,
                maxBatchRows,
                maxBatchBytes,
                maxCellBytes,
                flushInterval,
                retryFor,
                badRows,
                versionColumn,
                anyOrder);
        return new KuduSink<>(
                settings,
                writers,
                new SinkTopology<>(settings, List.copyOf(newTables), table, mappers, fields, versionRetention));
    }
}
