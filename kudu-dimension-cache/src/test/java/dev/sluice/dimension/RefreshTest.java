package dev.sluice.dimension;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduFilter;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.Names;
import dev.sluice.testkit.TestKudu;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.kudu.client.AlterTableOptions;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.PartialRow;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every way to read a dimension gives the same rows, whatever happens to its table. */
class RefreshTest extends DimensionTestBase {
    private static Loader loader(KuduDimensionBuilder dimension, IntPredicate ownsKeyHash) {
        Definition definition = dimension.build().definition;
        return new Loader(definition, ownsKeyHash, new MemoryAccount(definition));
    }

    private PartialRow bound(long id) throws KuduException {
        PartialRow bound = kudu.client().openTable(table.table()).getSchema().newPartialRow();
        bound.addLong("id", id);
        return bound;
    }

    private void createWithRangesOfAHundred(int ranges) {
        NewTable ranged = NewTable.of(TableSchema.of(Names.unique("ranges"), table.columns()));
        IntStream.range(0, ranges).forEach(i -> ranged.rangePartition("id", 100 * i, 100 * i + 100));
        table = cluster.createIfAbsent(ranged);
    }

    @Test
    void aRangeThatIsReplacedDuringALoadFailsThatLoad() throws Exception {
        createWithRangesOfAHundred(3);
        write(user(1, "ann"), user(101, "bob"), user(201, "cat"));
        AlterTableOptions replace = new AlterTableOptions()
                .dropRangePartition(bound(200), bound(300))
                .addRangePartition(bound(200), bound(300));
        AtomicBoolean first = new AtomicBoolean(true);
        // A partitioned load asks this of each row, the first while the third range is still unread.
        Loader loader = loader(dimension(Placement.PARTITIONED), hash -> {
            if (first.getAndSet(false)) {
                ThrowingRunnable.unchecked(() -> {
                            kudu.client().alterTable(table.table(), replace);
                            // The server deletes the old tablet a moment later, and until then would still give its
                            // rows.
                            Thread.sleep(1500);
                        })
                        .run();
            }
            return true;
        });
        assertThatThrownBy(() -> loader.load(null)).hasMessageContaining("changed while it was read");
        assertThat(loader.load(null).snapshot().rows()).isEqualTo(2);
    }

    @Test
    void aReadThroughFindsTheRowsOfAnAddedRange() throws Exception {
        createWithRangesOfAHundred(1);
        start(dimension(Placement.SHARED).refreshEvery(Duration.ofHours(1)).readThrough(10, QUICKLY), 1);
        assertThat(joins("100=?")).isTrue();
        kudu.client().alterTable(table.table(), new AlterTableOptions().addRangePartition(bound(100), bound(200)));
        write(user(101, "ann"));
        assertThat(joins("101=ann")).isTrue();
    }

    /** A partitioned join shuffles by the key's type at submission, which has no hash for a value beyond that type. */
    @Test
    void aPartitionedJoinFailsWhenItsTableIsRecreatedWithAWiderKey() throws Exception {
        table = cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(Names.unique("narrow"), "id:int32:key,name:string")));
        start(dimension(Placement.PARTITIONED), 2);
        assertThat(joins("1=?")).isTrue();

        kudu.client().deleteTable(table.table());
        create(table.table());

        assertThatThrownBy(() -> job.getJobExecutionResult().get(20, SECONDS))
                .hasStackTraceContaining("submit the job again");
    }

    @Test
    @Tag("slow")
    void aCacheInAFunctionFailsAtItsMaximumAgeThoughItsRefreshStillWaits() throws Exception {
        try (TestKudu own = TestKudu.start(1)) {
            use(own);
            KuduDimension users = KuduDimension.of(cluster.withTimeout(Duration.ofMinutes(5)), table.table())
                    .refreshEvery(QUICKLY)
                    .maxAge(Duration.ofSeconds(5))
                    .build();
            try (DimensionCache<PackedRow> cache = users.open(new UnregisteredMetricsGroup())) {
                own.tabletServers().get(0).pause();
                Thread.sleep(6500);

                assertThatThrownBy(() -> cache.get(1L)).hasMessageContaining("maximum age");
            }
        }
    }

    @Test
    void notANumberPassesNoComparisonInAFullLoadADiffOrAReadThrough() throws Exception {
        table = cluster.createIfAbsent(
                NewTable.of(TableSchema.parse(Names.unique("nan"), "id:int64:key,name:string,d:double")));
        write(PackedRow.of(table, 1, "nan", Double.NaN), PackedRow.of(table, 2, "two", 2.0));
        start(
                dimension(Placement.SHARED)
                        .where(KuduFilter.atLeast("d", 1))
                        .incrementalByDiffScan()
                        .readThrough(10, QUICKLY),
                1);
        assertThat(joins("1=?", "2=two")).isTrue();
        write(PackedRow.of(table, 2, "nan", Double.NaN));
        awaitJoins("1=?", "2=?");
    }

    @Test
    void anIncrementalRefreshIsAFullOneAtItsInterval() throws Exception {
        Loader loader = loader(
                dimension(Placement.SHARED).incrementalByDiffScan().fullReloadEvery(Duration.ofHours(1)), hash -> true);
        Loader.Load first = loader.load(null);
        assertThat(loader.load(withFullLoadAgo(first, Duration.ofMinutes(59))).full())
                .isFalse();
        assertThat(loader.load(withFullLoadAgo(first, Duration.ofMinutes(61))).full())
                .isTrue();
    }

    private static Loader.Load withFullLoadAgo(Loader.Load load, Duration ago) {
        return new Loader.Load(load.snapshot(), load.point(), load.lastFullMillis() - ago.toMillis(), false);
    }

    @Test
    void aRefreshThatDoesNotFitSaysThatTwoVersionsCount() {
        long third = Runtime.getRuntime().maxMemory() / 3;
        try (MemoryAccount account =
                new MemoryAccount(dimension(Placement.SHARED).build().definition)) {
            account.set(third, 0);
            assertThatThrownBy(() -> account.set(third, third))
                    .hasMessageContaining("two versions of each changed row");
        }
    }
}
