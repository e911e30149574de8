package dev.sluice.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Base64;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

/** The literals here are what users have stored. They may never change; a new format gets new ones beside them. */
class StoredFormatsTest {
    private static final TableSchema ITEMS = TableSchema.parse("items", "id:int64:key,name:string,price:decimal(9,2)");
    private static final Change CHANGE = new Change(
            Operation.UPDATE,
            new RowBuilder(ITEMS).set("id", 7).set("name", "bolt").build(),
            Origin.kafka("t", 1, 2).atLine(3));
    private static final String CHANGE_V1_WITH_SNAPSHOT =
            "AClkZXYuc2x1aWNlLmNvcmUuUmVjb3JkU2VyaWFsaXplciRTbmFwc2hvdAAAAAEACUNIQU5HRV9WMQAAAAEAAABJAA"
                    + "VpdGVtcwAAAAMAAmlkAAVJTlQ2NAAAAAAAAAEABG5hbWUABlNUUklORwAAAAAAAQAABXByaWNlAAdERUNJTUFMAAAA"
                    + "CQIBAFUA7n+//1A6c08AAAAZBQcAAAAAAAAAGQAAAAAAAAAAAAAAYm9sdAEAAAABdAAAAAEAAAAAAAAAAgAAAAAAAA"
                    + "AD";

    private static TypeSerializer<Change> serializer(TableSchema... known) {
        return SluiceTypes.changes(known).createSerializer(new SerializerConfigImpl());
    }

    private static byte[] bytes(TypeSerializer<Change> serializer, Change... changes) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(64);
        for (Change change : changes) {
            serializer.serialize(change, out);
        }
        return out.getCopyOfBuffer();
    }

    @Test
    void aStoredChangeOpensAfterItsTableChanged() throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(Base64.getDecoder().decode(CHANGE_V1_WITH_SNAPSHOT));
        TypeSerializerSnapshot<Change> stored =
                TypeSerializerSnapshot.readVersionedSnapshot(in, getClass().getClassLoader());
        TypeSerializer<Change> current = serializer(TableSchema.parse("items", "id:int64:key,title:string"));
        assertThat(current.snapshotConfiguration()
                        .resolveSchemaCompatibility(stored)
                        .getReconfiguredSerializer()
                        .deserialize(in))
                .isEqualTo(CHANGE);
    }

    @Test
    void keysStayInTheirKeyGroups() {
        assertThat(RowHashes.ofKey(CHANGE.row())).isEqualTo(-1094356371);
    }

    @Test
    void knownAndUnknownSchemasMixInOneStream() throws IOException {
        Change other = Change.delete(PackedRow.of(TableSchema.parse("other", "k:string:key"), "x"));
        DataInputDeserializer in = new DataInputDeserializer(bytes(serializer(ITEMS), CHANGE, other, other, CHANGE));
        TypeSerializer<Change> reader = serializer(ITEMS);
        for (Change expected : List.of(CHANGE, other, other, CHANGE)) {
            assertThat(reader.deserialize(in)).isEqualTo(expected);
        }
        assertThat(new String(bytes(reader, CHANGE), ISO_8859_1)).doesNotContain("price");
    }

    @Test
    void rowsInFlightOpenAfterAColumnWasAddedButAreNeverMisread() throws IOException {
        byte[] inFlight = bytes(serializer(ITEMS), CHANGE);
        TableSchema wider = TableSchema.parse("items", "id:int64:key,name:string,price:decimal(9,2),note:string");
        TableSchema renamed = TableSchema.parse("items", "id:int64:key,title:string,price:decimal(9,2)");
        assertThat(serializer(wider).deserialize(new DataInputDeserializer(inFlight)))
                .isEqualTo(CHANGE);
        assertThatThrownBy(() -> serializer(renamed).deserialize(new DataInputDeserializer(inFlight)))
                .hasMessageContaining("Restore from a savepoint");
    }

    @Test
    void flinkFindsTheTypesByItself() {
        assertThat(TypeInformation.of(Change.class)).isEqualTo(SluiceTypes.changes());
        assertThat(TypeInformation.of(DeadLetter.class)).isEqualTo(SluiceTypes.deadLetters());
    }

    @Test
    void aStoredDeadLetterOpens() {
        String stored =
                "{\"version\":1,\"time\":\"2027-01-01T00:00:00Z\",\"stage\":\"s\",\"reason\":\"r\",\"source\":\"t\",\"partition\":1,\"offset\":2,\"line\":3,\"inputBase64\":\"/w==\"}";
        DeadLetter letter = DeadLetter.fromJson(stored);
        assertThat(letter.input()).containsExactly(0xFF);
        assertThat(letter.origin()).isEqualTo(CHANGE.origin());
        assertThat(letter.toJson()).isEqualTo(stored);
    }
}
