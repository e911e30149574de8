package dev.sluice.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class TabletSplitTest {
    @Test
    void aStoredSplitOfVersionOneOpens() throws IOException {
        List<TabletSplit> splits = new TabletSplit.ListSerializer()
                .deserialize(
                        1,
                        HexFormat.of()
                                .parseHex(
                                        "00000001" + "00000001" + "0000000d" + "000137" + "000000000000002a" + "cafe"));

        assertThat(splits)
                .usingRecursiveFieldByFieldElementComparator()
                .containsExactly(new TabletSplit("7", "", HexFormat.of().parseHex("cafe"), 42));
    }

    @Test
    void aStoredSplitOfVersionTwoOpensAndIsWrittenSo() throws IOException {
        byte[] stored = HexFormat.of().parseHex("000137" + "000000000000002a" + "00026162" + "cafe");
        TabletSplit split = new TabletSplit("7", "ab", HexFormat.of().parseHex("cafe"), 42);
        assertThat(new TabletSplit.Serializer().deserialize(2, stored))
                .usingRecursiveComparison()
                .isEqualTo(split);
        assertThat(new TabletSplit.Serializer().serialize(split)).isEqualTo(stored);
    }
}
