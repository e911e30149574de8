package dev.sluice.sink;

import static com.google.common.base.Preconditions.checkArgument;

import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.Operation;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.Options;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;

/** Configures a {@link KuduSink}. The defaults are safe and fast; limits apply to each subtask. */
@PublicEvolving
public final class KuduSinkBuilder<T> {
    private final KuduCluster kudu;
    private final @Nullable String table;
    private final SinkTopology.@Nullable MapperFactory<T> mappers;
    private final List<NewTable> newTables = new ArrayList<>();
    private FieldMapper.Options fields = FieldMapper.Options.DEFAULT;
    private long maxBatchRows = KuduSinkOptions.MAX_BATCH_ROWS.defaultValue();
    private long maxBatchBytes = KuduSinkOptions.MAX_BATCH_BYTES.defaultValue().getBytes();
    private long maxCellBytes = KuduSinkOptions.MAX_CELL_BYTES.defaultValue().getBytes();
    private Duration flushInterval = KuduSinkOptions.FLUSH_INTERVAL.defaultValue();
    private Duration retryFor = KuduSinkOptions.RETRY_FOR.defaultValue();
    private DeadLetterQueue.Policy badRows = DeadLetterQueue.Policy.FAIL;
    private @Nullable String versionColumn;
    private boolean anyOrder;
    private Duration versionRetention = KuduSinkOptions.VERSION_RETENTION.defaultValue();
    private KuduWriter.Factory writers = KuduWriter::new;

    KuduSinkBuilder(KuduCluster kudu, @Nullable String table, SinkTopology.@Nullable MapperFactory<T> mappers) {
        this.kudu = kudu;
        this.table = table;
        this.mappers = mappers;
    }

    /** Applies the {@link KuduSinkOptions} and {@link DeadLetterOptions} that are given, and leaves the rest as it is. */
    public KuduSinkBuilder<T> configure(ReadableConfig config) {
        Options.apply(config, KuduSinkOptions.FLUSH_INTERVAL, this::flushInterval);
        Options.apply(config, KuduSinkOptions.MAX_BATCH_ROWS, this::maxBatchRows);
        Options.apply(config, KuduSinkOptions.MAX_BATCH_BYTES, size -> maxBatchBytes(size.getBytes()));
        Options.apply(config, KuduSinkOptions.MAX_CELL_BYTES, size -> maxCellBytes(Math.toIntExact(size.getBytes())));
        Options.apply(config, KuduSinkOptions.RETRY_FOR, this::retryFor);
        Options.apply(config, KuduSinkOptions.VERSION_COLUMN, this::versionColumn);
        Options.apply(config, KuduSinkOptions.VERSION_RETENTION, this::versionRetention);
        Options.applyIfTrue(config, KuduSinkOptions.ANY_ORDER, this::anyOrder);
        Options.apply(config, KuduSinkOptions.OPERATION, this::operation);
        Options.applyIfTrue(config, KuduSinkOptions.NULLS_ARE_MISSING, this::nullsAreMissing);
        Options.applyIfTrue(config, KuduSinkOptions.CUT_FRACTIONS, this::cutFractions);
        DeadLetterOptions.apply(config, this::deadLetters);
        return this;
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

    /**
     * Cuts a time in a POJO, record or Flink row to the microsecond, which is Kudu's precision, instead of refusing a
     * finer one.
     */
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

    /**
     * Flushes a batch this long after its first change, or as soon after as the one before has landed. The default is
     * 500 ms.
     */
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
        versionRetention(retention);
        return this;
    }

    private void versionRetention(Duration retention) {
        versionRetention = Checks.positive("The versions' retention", retention);
    }

    /**
     * Says that it does not matter which of a key's changes lands last. Without this or a {@link #versionColumn}, the
     * job fails when one key's changes come from two partitions of a topic, or out of their offsets' order.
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
