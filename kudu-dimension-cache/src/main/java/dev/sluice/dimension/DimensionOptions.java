package dev.sluice.dimension;

import static org.apache.flink.configuration.ConfigOptions.key;

import java.time.Duration;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.MemorySize;

/**
 * The options that {@link KuduDimensionBuilder#configure} reads. For a job with several dimensions, give each its own
 * names with {@link dev.sluice.core.options.RenamedOptions}.
 */
@PublicEvolving
public final class DimensionOptions {
    public static final ConfigOption<String> COLUMNS = key("dimension.columns")
            .stringType()
            .noDefaultValue()
            .withDescription("The columns to load, separated by commas; by default all.");
    public static final ConfigOption<String> TABLE_KEY = key("dimension.table-key")
            .stringType()
            .noDefaultValue()
            .withDescription("The dimension's columns to join on; by default its primary key.");
    public static final ConfigOption<Placement> PLACEMENT = key("dimension.placement")
            .enumType(Placement.class)
            .defaultValue(Placement.SHARED)
            .withDescription("Where the dimension is held: shared, broadcast or partitioned.");
    public static final ConfigOption<Duration> REFRESH_INTERVAL = key("dimension.refresh-interval")
            .durationType()
            .defaultValue(Duration.ofMinutes(10))
            .withDescription("The time between refreshes of the dimension.");
    public static final ConfigOption<Duration> MAX_AGE = key("dimension.max-age")
            .durationType()
            .noDefaultValue()
            .withDescription(
                    "The age at which failed refreshes fail the job; by default six intervals, and at least an hour.");
    public static final ConfigOption<Duration> FIRST_LOAD_TIMEOUT = key("dimension.first-load-timeout")
            .durationType()
            .defaultValue(Duration.ofMinutes(5))
            .withDescription("How long the first load may take.");
    public static final ConfigOption<Double> HOLD_BACK_SHRINK_BELOW = key("dimension.hold-back-shrink-below")
            .doubleType()
            .noDefaultValue()
            .withDescription("A refresh that leaves less than this fraction of the rows counts as failed.");
    public static final ConfigOption<Boolean> INCREMENTAL = key("dimension.incremental")
            .booleanType()
            .defaultValue(false)
            .withDescription("Whether a refresh asks Kudu for just the changed rows, by a diff scan.");
    public static final ConfigOption<String> UPDATE_TIME_COLUMN = key("dimension.update-time-column")
            .stringType()
            .noDefaultValue()
            .withDescription("A timestamp column by which a refresh finds the changed rows, instead of a diff scan.");
    public static final ConfigOption<Duration> UPDATE_TIME_LAG = key("dimension.update-time-lag")
            .durationType()
            .noDefaultValue()
            .withDescription("How far a row's update time may be behind the moment at which it reaches Kudu.");
    public static final ConfigOption<Duration> FULL_RELOAD_INTERVAL = key("dimension.full-reload-interval")
            .durationType()
            .defaultValue(Duration.ofHours(24))
            .withDescription("How often an incremental refresh is a full one.");
    public static final ConfigOption<MemorySize> MAX_BYTES = key("dimension.max-bytes")
            .memoryType()
            .noDefaultValue()
            .withDescription("The most heap that one copy takes; by default all dimensions share half of the heap.");
    public static final ConfigOption<Long> READ_THROUGH_KEYS = key("dimension.read-through-keys")
            .longType()
            .noDefaultValue()
            .withDescription("Asks Kudu for a key that the copy lacks, and remembers this many answers.");
    public static final ConfigOption<Duration> READ_THROUGH_TIME = key("dimension.read-through-time")
            .durationType()
            .noDefaultValue()
            .withDescription("How long the answers of a read-through are remembered.");

    /** The options that say how a copy is loaded and refreshed. */
    public static final List<ConfigOption<?>> FOR_LOADING = List.of(
            REFRESH_INTERVAL,
            MAX_AGE,
            FIRST_LOAD_TIMEOUT,
            HOLD_BACK_SHRINK_BELOW,
            INCREMENTAL,
            UPDATE_TIME_COLUMN,
            UPDATE_TIME_LAG,
            FULL_RELOAD_INTERVAL,
            MAX_BYTES);

    /** The options that say what is joined, and where. */
    public static final List<ConfigOption<?>> FOR_JOINING =
            List.of(COLUMNS, TABLE_KEY, PLACEMENT, READ_THROUGH_KEYS, READ_THROUGH_TIME);

    private DimensionOptions() {}
}
