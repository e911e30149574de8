package dev.sluice.sink;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.core.Operation;
import java.time.Duration;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/**
 * The options that {@link KuduSinkBuilder#configure} reads. Each stands for the builder's method of the same name.
 * Limits apply to each subtask.
 */
@PublicEvolving
public final class KuduSinkOptions {
    public static final ConfigOption<Duration> FLUSH_INTERVAL = key("kudu.flush-interval")
            .durationType()
            .defaultValue(Duration.ofMillis(500))
            .withDescription("How long a change may wait for others to join its batch.");
    public static final ConfigOption<Integer> MAX_BATCH_ROWS = key("kudu.max-batch-rows")
            .intType()
            .defaultValue(50_000)
            .withDescription("The most distinct keys in a batch.");
    public static final ConfigOption<MemorySize> MAX_BATCH_BYTES = key("kudu.max-batch-bytes")
            .memoryType()
            .defaultValue(MemorySize.ofMebiBytes(32))
            .withDescription("The most heap that a batch takes, as in 64 mb.");
    public static final ConfigOption<MemorySize> MAX_CELL_BYTES = key("kudu.max-cell-bytes")
            .memoryType()
            .defaultValue(new MemorySize(64 << 10))
            .withDescription("The tablet servers' max_cell_size_bytes.");
    public static final ConfigOption<Duration> RETRY_FOR = key("kudu.retry-for")
            .durationType()
            .defaultValue(Duration.ofMinutes(2))
            .withDescription("How long to retry while Kudu is down.");
    public static final ConfigOption<String> VERSION_COLUMN = key("kudu.version-column")
            .stringType()
            .noDefaultValue()
            .withDescription("A column that orders the changes of a key that is spread over partitions.");
    public static final ConfigOption<Duration> VERSION_RETENTION = key("kudu.version-retention")
            .durationType()
            .defaultValue(Duration.ofDays(7))
            .withDescription("How long a key's version is kept after its last change.");
    public static final ConfigOption<Boolean> ANY_ORDER = key("kudu.any-order")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether it does not matter which of a key's changes lands last.");
    public static final ConfigOption<Operation> OPERATION = key("kudu.operation")
            .enumType(Operation.class)
            .defaultValue(Operation.UPSERT)
            .withDescription("What an added row does: upsert, insert, update or delete.");
    public static final ConfigOption<Boolean> NULLS_ARE_MISSING = key("kudu.nulls-are-missing")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether a null field leaves its cell as it is.");
    public static final ConfigOption<Boolean> CUT_FRACTIONS = key("kudu.cut-fractions")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether a time finer than a microsecond is cut instead of refused.");

    /** The options that apply to any input. */
    public static final List<ConfigOption<?>> FOR_ANY_INPUT = List.of(
            FLUSH_INTERVAL,
            MAX_BATCH_ROWS,
            MAX_BATCH_BYTES,
            MAX_CELL_BYTES,
            RETRY_FOR,
            VERSION_COLUMN,
            VERSION_RETENTION,
            ANY_ORDER);

    /** The options that apply only to POJOs, records and Flink rows. */
    public static final List<ConfigOption<?>> FOR_FIELDS = List.of(OPERATION, NULLS_ARE_MISSING, CUT_FRACTIONS);

    private KuduSinkOptions() {}
}
