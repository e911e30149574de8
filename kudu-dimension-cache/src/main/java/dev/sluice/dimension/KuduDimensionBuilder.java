package dev.sluice.dimension;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.Comparators;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.internal.Checks;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.Options;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.configuration.ReadableConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Configures a {@link KuduDimension}. */
@PublicEvolving
public final class KuduDimensionBuilder {
    private static final Duration LEAST_DEFAULT_MAX_AGE = Duration.ofHours(1);
    private static final Duration BROADCAST_CHECK_TIMEOUT = Duration.ofSeconds(10);
    private static final int INTERVALS_IN_DEFAULT_MAX_AGE = 6;
    /** The cap on every duration. A longer one would never be reached, and would overflow in nanoseconds. */
    private static final Duration FOREVER = Duration.ofDays(100 * 365);

    private final KuduCluster kudu;
    private final String table;
    private List<String> keys = List.of();
    private List<String> columns = List.of();
    private final List<KuduFilter> filters = new ArrayList<>();
    private Placement placement = DimensionOptions.PLACEMENT.defaultValue();
    private Duration interval = DimensionOptions.REFRESH_INTERVAL.defaultValue();
    private @Nullable Duration maxAge;
    private Duration firstLoadTimeout = DimensionOptions.FIRST_LOAD_TIMEOUT.defaultValue();
    private double minRowFraction;
    private Definition.@Nullable Incremental incremental;
    private Duration fullReloadInterval = DimensionOptions.FULL_RELOAD_INTERVAL.defaultValue();
    private long maxBytes;
    private Definition.@Nullable ReadThroughCache readThrough;
    private DeadLetterQueue.Policy badEvents = DeadLetterQueue.Policy.FAIL;
    private String uid;

    KuduDimensionBuilder(KuduCluster kudu, String table) {
        this.kudu = kudu;
        this.table = table;
        uid = "kudu-dimension-" + table;
    }

    /** Applies the {@link DimensionOptions} and {@link DeadLetterOptions} that are given, and leaves the rest as it is. */
    public KuduDimensionBuilder configure(ReadableConfig config) {
        Options.applyList(config, DimensionOptions.COLUMNS, this::columns);
        Options.applyList(config, DimensionOptions.TABLE_KEY, this::keyedBy);
        Options.apply(config, DimensionOptions.PLACEMENT, this::placement);
        Options.apply(config, DimensionOptions.REFRESH_INTERVAL, this::refreshEvery);
        Options.apply(config, DimensionOptions.MAX_AGE, this::maxAge);
        Options.apply(config, DimensionOptions.FIRST_LOAD_TIMEOUT, this::firstLoadTimeout);
        Options.apply(config, DimensionOptions.HOLD_BACK_SHRINK_BELOW, this::holdBackShrinkBelow);
        Options.applyIfTrue(config, DimensionOptions.INCREMENTAL, this::incrementalByDiffScan);
        Options.applyBoth(
                config,
                DimensionOptions.UPDATE_TIME_COLUMN,
                DimensionOptions.UPDATE_TIME_LAG,
                this::incrementalByUpdateTime);
        Options.apply(config, DimensionOptions.FULL_RELOAD_INTERVAL, this::fullReloadEvery);
        Options.apply(config, DimensionOptions.MAX_BYTES, size -> maxBytes(size.getBytes()));
        Options.applyBoth(
                config, DimensionOptions.READ_THROUGH_KEYS, DimensionOptions.READ_THROUGH_TIME, this::readThrough);
        DeadLetterOptions.apply(config, this::deadLetters);
        return this;
    }

    /** Joins on these columns, which need not be unique. The default is the primary key. */
    public KuduDimensionBuilder keyedBy(String... keyColumns) {
        keys = List.of(keyColumns);
        return this;
    }

    /**
     * Loads only these columns, which come first in each row, and those that keys and filters need. The default is all.
     */
    public KuduDimensionBuilder columns(String... names) {
        columns = List.of(names);
        return this;
    }

    /** Loads only the rows that pass this filter and any others. */
    public KuduDimensionBuilder where(KuduFilter filter) {
        filters.add(Checks.serializable("The filter", filter));
        return this;
    }

    public KuduDimensionBuilder placement(Placement where) {
        placement = where;
        return this;
    }

    /** Sets the time from the start of one refresh to the start of the next. The default is 10 minutes. */
    public KuduDimensionBuilder refreshEvery(Duration time) {
        interval = checkedAndCapped("refreshEvery", time);
        return this;
    }

    /**
     * Fails the job when refreshes have failed until the snapshot is this old. The default is six intervals, and at
     * least an hour.
     */
    public KuduDimensionBuilder maxAge(Duration age) {
        maxAge = checkedAndCapped("maxAge", age);
        return this;
    }

    /** Fails the job when the first load takes longer. The default is 5 minutes. */
    public KuduDimensionBuilder firstLoadTimeout(Duration timeout) {
        firstLoadTimeout = checkedAndCapped("firstLoadTimeout", timeout);
        return this;
    }

    /**
     * Counts a refresh as failed if it leaves less than this fraction of the rows, as it would during a truncate and
     * reload.
     */
    public KuduDimensionBuilder holdBackShrinkBelow(double fraction) {
        checkArgument(
                fraction > 0 && fraction <= 1,
                "holdBackShrinkBelow is %s; give a fraction above 0 and up to 1, such as 0.5",
                fraction);
        minRowFraction = fraction;
        return this;
    }

    /** Refreshes by asking Kudu for just the rows that were changed or deleted. */
    public KuduDimensionBuilder incrementalByDiffScan() {
        incremental = new Definition.Incremental(null, Duration.ZERO);
        return this;
    }

    /**
     * Refreshes by reading the rows whose timestamp in this column is recent. A delete, which is noticed by counting,
     * causes a full load.
     *
     * @param lag how far a row's timestamp may be behind the moment at which the row reaches Kudu
     */
    public KuduDimensionBuilder incrementalByUpdateTime(String column, Duration lag) {
        incremental = new Definition.Incremental(column, checkedAndCapped("The update time's lag", lag));
        return this;
    }

    /** Makes an incremental refresh a full one at this interval. The default is 24 hours. */
    public KuduDimensionBuilder fullReloadEvery(Duration time) {
        fullReloadInterval = checkedAndCapped("fullReloadEvery", time);
        return this;
    }

    /**
     * Limits the heap of one copy. By default, all copies of all dimensions in a JVM may together take half of its
     * heap.
     */
    public KuduDimensionBuilder maxBytes(long bytes) {
        maxBytes = Checks.positive("maxBytes", bytes);
        return this;
    }

    /**
     * Asks Kudu for a key that the snapshot lacks. Each subtask remembers this many answers, found or not, for this
     * long or until the next refresh.
     */
    public KuduDimensionBuilder readThrough(long maxKeys, Duration remember) {
        readThrough = new Definition.ReadThroughCache(
                Checks.positive("The read-through's keys", maxKeys),
                checkedAndCapped("The read-through's time", remember));
        return this;
    }

    /**
     * Sets an event aside instead of failing the job when its join throws a {@code BadInputException}, within
     * {@link ErrorBudget#DEFAULT}.
     */
    public KuduDimensionBuilder deadLetters(DeadLetterDestination destination) {
        return deadLetters(destination, ErrorBudget.DEFAULT);
    }

    public KuduDimensionBuilder deadLetters(DeadLetterDestination destination, ErrorBudget budget) {
        badEvents = DeadLetterQueue.Policy.of(destination, budget);
        return this;
    }

    /**
     * Sets the prefix of the uids of a broadcast's operators. It is needed when one job has two such dimensions of one
     * table.
     */
    public KuduDimensionBuilder uid(String prefix) {
        uid = prefix;
        return this;
    }

    /**
     * Checks the table, columns and filters over a connection to Kudu. Only a broadcast can be built while Kudu is
     * down.
     */
    public KuduDimension build() {
        Duration age = maxAge != null
                ? maxAge
                : Comparators.max(LEAST_DEFAULT_MAX_AGE, interval.multipliedBy(INTERVALS_IN_DEFAULT_MAX_AGE));
        checkArgument(
                age.compareTo(interval) > 0,
                "maxAge (%s) would pass before each refresh (every %s); make it longer",
                age,
                interval);
        Definition definition = new Definition(
                UUID.randomUUID(),
                uid,
                kudu,
                new Selection(table, keys, columns, List.copyOf(filters)),
                placement,
                new Definition.Refresh(interval, age, firstLoadTimeout, minRowFraction, fullReloadInterval),
                incremental,
                maxBytes,
                readThrough,
                badEvents);
        return new KuduDimension(definition, checkedLayout(definition));
    }

    /**
     * Checks the table and returns its layout. For a broadcast it returns null if Kudu does not answer, because the job
     * may be restoring its snapshot and need no Kudu.
     */
    private @Nullable Layout checkedLayout(Definition definition) {
        if (placement != Placement.BROADCAST) {
            return definition.layoutIn(kudu.schemas().schemaOf(table));
        }
        try {
            KuduCluster impatient = kudu.withTimeout(Comparators.min(kudu.timeout(), BROADCAST_CHECK_TIMEOUT));
            return definition.layoutIn(impatient.schemas().schemaOf(table));
        } catch (UncheckedIOException e) {
            LoggerFactory.getLogger(KuduDimensionBuilder.class)
                    .warn("Dimension '{}' will be checked at its first load: {}", table, e.getMessage());
            return null;
        }
    }

    private static Duration checkedAndCapped(String setting, Duration time) {
        return Comparators.min(Checks.positive(setting, time), FOREVER);
    }
}
