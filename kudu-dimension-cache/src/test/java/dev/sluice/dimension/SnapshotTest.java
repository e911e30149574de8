package dev.sluice.dimension;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.KuduFilter;
import java.io.IOException;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotTest {
    private static final Duration DAY = Duration.ofDays(1);
    private static final TableSchema SCHEMA = TableSchema.parse("t", "tag:string,id:int32:key,version:int32");
    /** What users have stored. It may never change. */
    private static final String STATE_V1 =
            "ADBkZXYuc2x1aWNlLmRpbWVuc2lvbi5TbmFwc2hvdFNlcmlhbGl6ZXIkVmVyc2lvbjEAAAADAAAARAABdAAAAAMAA3"
                    + "RhZwAGU1RSSU5HAAAAAAABAAACaWQABUlOVDMyAAAAAAAAAQAHdmVyc2lvbgAFSU5UMzIAAAAAAAEAAAAAAQADdGFn"
                    + "AAAAAAAAAAUAAAABAAAADhUOAAAAAQAAAAIAAABh";

    private static Set<PackedRow> rowsOf(Snapshot snapshot) {
        Set<PackedRow> rows = new HashSet<>();
        snapshot.forEachChangeSince(null, (row, deleted) -> rows.add(row));
        return rows;
    }

    @ParameterizedTest
    @CsvSource({"1,id,3000", "2,tag,3000", "3,tag,30", "4,id,5"})
    void editsMatchAMapLeaveOlderSnapshotsAloneAndTravelAsUpdates(long seed, String joinKey, int keys)
            throws IOException {
        Random random = new Random(seed);
        Layout layout = new Layout(SCHEMA, List.of(joinKey));
        KeyReader reader = new KeyReader(layout);
        Map<Integer, PackedRow> model = new HashMap<>();
        Snapshot snapshot = Snapshot.empty(layout, 0).finish(0);
        SnapshotUpdates.Receiver receiver = new SnapshotUpdates.Receiver(new MemoryAccount(new Definition(
                UUID.randomUUID(),
                "uid",
                KuduCluster.at("127.0.0.1"),
                new Selection("t", List.of(), List.of(), List.of()),
                Placement.BROADCAST,
                new Definition.Refresh(DAY, DAY, DAY, 0, DAY),
                null,
                0,
                null,
                DeadLetterQueue.Policy.FAIL)));
        Snapshot received = null;
        for (int round = 1; round <= 40; round++) {
            Snapshot older = snapshot;
            Set<PackedRow> olderRows = Set.copyOf(model.values());
            Snapshot.Editor editor = snapshot.edit();
            for (int step = random.nextInt(1 << random.nextInt(11)); step > 0; step--) {
                int id = random.nextInt(keys);
                PackedRow row = PackedRow.of(
                        SCHEMA,
                        random.nextInt(9) == 0 ? null : "tag" + random.nextInt(1 + random.nextInt(50)),
                        id,
                        round);
                boolean deleted = random.nextInt(3) == 0;
                editor.apply(row, deleted);
                model.compute(id, (key, old) -> deleted ? null : row);
            }
            snapshot = editor.finish(round);
            for (Iterator<byte[]> updates = SnapshotUpdates.between(round == 1 ? null : older, snapshot);
                    updates.hasNext(); ) {
                Snapshot next = receiver.receive(updates.next(), received);
                assertThat(next == null).isEqualTo(updates.hasNext());
                received = next == null ? received : next;
            }

            assertThat(rowsOf(older)).isEqualTo(olderRows);
            assertThat(rowsOf(received)).isEqualTo(rowsOf(snapshot)).isEqualTo(Set.copyOf(model.values()));
            assertThat(snapshot.rows()).isEqualTo(model.size());
            Map<Object, Set<PackedRow>> expected = model.values().stream()
                    .filter(row -> row.get(joinKey) != null)
                    .collect(Collectors.groupingBy(row -> row.get(joinKey), Collectors.toSet()));
            for (int i = 0; i < Math.max(keys, 50); i++) {
                Object key = joinKey.equals("id") ? (Object) i : "tag" + i;
                assertThat(Set.copyOf(snapshot.find(reader.read(key), reader.columns)))
                        .isEqualTo(expected.getOrDefault(key, Set.of()));
                if (reader.isOneInteger) {
                    assertThat(snapshot.find(i)).isEqualTo(snapshot.find(reader.read(key), reader.columns));
                }
            }
        }
    }

    @Test
    void storedStateOpens() throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(Base64.getDecoder().decode(STATE_V1));
        Snapshot stored = TypeSerializerSnapshot.<Snapshot>readVersionedSnapshot(
                        in, getClass().getClassLoader())
                .restoreSerializer()
                .deserialize(in);
        assertThat(rowsOf(stored)).containsExactly(PackedRow.of(SCHEMA, "a", 1, 2));
        assertThat(stored.takenAtMillis()).isEqualTo(5);
        assertThat(new Selection("t", List.of("k"), List.of(), List.of(KuduFilter.in("c", 1, 2))).stateKey())
                .isEqualTo("t [k] [] [c IN [1, 2]]");
    }
}
