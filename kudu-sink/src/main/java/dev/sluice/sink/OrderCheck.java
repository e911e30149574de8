package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Ints;
import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBytes;
import dev.sluice.core.TableSchema;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.jspecify.annotations.Nullable;

/**
 * Fails the job when the Kafka origins of one key's changes show that their order is lost, which would leave an old
 * value in Kudu.
 *
 * <p>It remembers where each key's last change came from, in a hash table of bounded size where a new key takes the
 * place of an old one. A feed that spreads or reorders keys does so to many, so it is caught however many keys are
 * forgotten.
 */
final class OrderCheck {
    private static final HashFunction HASH = Hashing.farmHashFingerprint64();
    private static final int INITIAL_SLOTS = 1 << 10;

    /** At 24 bytes each, this many slots take 6 MiB. */
    private static final int MAX_SLOTS = 1 << 18;

    /**
     * A slot is three longs: the hash of topic, table and key; the offset; and the partition (high 32 bits) with the
     * line.
     */
    private static final int LONGS_PER_SLOT = 3;

    private long[] slots = {};
    private int usedSlots;

    private @Nullable TableSchema lastSchema;
    private String lastTopic = "";
    private int[] keyColumns = {};
    private long namesHash;

    void check(Change change) {
        Origin origin = change.origin();
        if (origin.partition() < 0) {
            return;
        }
        if (usedSlots * 8L * LONGS_PER_SLOT >= slots.length && slots.length < MAX_SLOTS * LONGS_PER_SLOT) {
            grow();
        }
        long key = fingerprintOf(change);
        int at = slotOf(key);
        if (slots[at] == key) {
            int partition = (int) (slots[at + 2] >>> Integer.SIZE);
            long offset = slots[at + 1];
            int line = (int) slots[at + 2];
            if (partition != origin.partition()
                    || origin.offset() < offset
                    || (origin.offset() == offset && origin.line() < line)) {
                throw outOfOrder(change, new Origin(origin.source(), partition, offset, line));
            }
        } else if (slots[at] == 0) {
            usedSlots++;
        }
        slots[at] = key;
        slots[at + 1] = origin.offset();
        slots[at + 2] = (long) origin.partition() << Integer.SIZE | Ints.saturatedCast(origin.line());
    }

    /**
     * Returns a hash of topic, table and key that is never 0, which marks an empty slot. The shuffle's hash will not
     * do, since it is the same for some distinct keys, such as the decimals 1 and 10.
     */
    private long fingerprintOf(Change change) {
        PackedRow row = change.row();
        if (!row.schema().equals(lastSchema) || !change.origin().source().equals(lastTopic)) {
            lastSchema = row.schema();
            lastTopic = change.origin().source();
            keyColumns = lastSchema.keyIndexes();
            namesHash = HASH.hashString(lastTopic + " " + change.table(), UTF_8).asLong();
        }
        long hash = namesHash;
        for (int column : keyColumns) {
            hash = hash * 0x9E3779B97F4A7C15L
                    + HASH.hashBytes(RowBytes.of(row), RowBytes.offsetOf(row, column), RowBytes.lengthOf(row, column))
                            .asLong();
        }
        return hash | 1;
    }

    private int slotOf(long key) {
        return LONGS_PER_SLOT * ((int) (key >>> 40) & (slots.length / LONGS_PER_SLOT - 1));
    }

    private void grow() {
        long[] old = slots;
        slots = new long[Math.max(INITIAL_SLOTS * LONGS_PER_SLOT, 2 * old.length)];
        for (int at = 0; at < old.length; at += LONGS_PER_SLOT) {
            if (old[at] != 0) {
                System.arraycopy(old, at, slots, slotOf(old[at]), LONGS_PER_SLOT);
            }
        }
    }

    /**
     * Returns a failure that suppresses restarts, since a restart would forget the first change and could let the
     * second pass.
     */
    private static SuppressRestartsException outOfOrder(Change change, Origin earlier) {
        String remedy = earlier.partition() != change.origin().partition()
                ? "Kafka keeps no order between partitions: have the producer partition by the table's primary key"
                : "A round-robin hop has reordered them: give each step before the sink its input's parallelism, and use no rebalance"
                        + " and no shuffle by another key";
        return new SuppressRestartsException(new IllegalStateException(
                ("Table '%s', key %s: a change from %s reached the sink after one from %s, so an old value could stay. %s."
                                + " Or name a version column (versionColumn, or kudu.version-column in a job), or say that order does"
                                + " not matter (anyOrder, or kudu.any-order=true)")
                        .formatted(change.table(), change.row().describeKey(), change.origin(), earlier, remedy)));
    }
}
