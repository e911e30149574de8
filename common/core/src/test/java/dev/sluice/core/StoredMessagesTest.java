package dev.sluice.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

/** The literals here are what users have stored, and may never change. */
class StoredMessagesTest {
    private static final byte[] KEY = {0x0A};
    private static final byte[] VALUE = {0x0B};

    private static void assertStoredAs(Message message, String hex) throws IOException {
        TypeSerializer<Message> serializer = SluiceTypes.messages().createSerializer(new SerializerConfigImpl());
        byte[] stored = HexFormat.of().parseHex(hex.replace(" ", ""));
        DataOutputSerializer out = new DataOutputSerializer(64);
        serializer.serialize(message, out);

        assertThat(out.getCopyOfBuffer()).isEqualTo(stored);
        assertThat(serializer.deserialize(new DataInputDeserializer(stored)))
                .usingRecursiveComparison()
                .isEqualTo(message);
    }

    @Test
    void theFirstLayout() throws IOException {
        assertStoredAs(new Message(KEY, null, Origin.UNKNOWN), "01 00000001 0A 00 00");
        assertStoredAs(new Message(VALUE, Origin.UNKNOWN), "00 01 00000001 0B 00");
    }

    @Test
    void theSecondLayoutHasTheTimestampAndHeaders() throws IOException {
        List<Message.Header> headers = List.of(new Message.Header("h", KEY), new Message.Header("h", null));

        assertStoredAs(
                new Message(null, VALUE, Origin.UNKNOWN, headers, 7),
                "02 0000000000000007 00000002 00000001 68 01 00000001 0A 00000001 68 00 00 01 00000001 0B 00");
    }
}
