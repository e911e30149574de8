package dev.sluice.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileOrderTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "t/LOAD00000009.csv t/LOAD0000000A.csv t/LOAD00000010.csv t/20240301-101500000.csv",
                "shop/t/LOAD00000001.csv cdc/CDC_TXN-20240301091500.csv cdc/CDC_TXN-20240301101500.csv",
                "t/9/CDC000002.csv t/10/CDC000001.csv t/10/CDC999999.csv t/10/CDC1000000.csv",
                "part-0 part-9 part-10 part-a",
                "2024-9-30/x 2024-10-1/x",
                "2024-09-30/x 2024-10-01/x",
                "0009 000a 0019 001a 0a19 0a1a"
            })
    void pathsSortAsTheirFilesWereWritten(String paths) {
        List<String> written = Splitter.on(' ').splitToList(paths);
        assertThat(Lists.reverse(written).stream().sorted(CdcFiles.ORDER)).containsExactlyElementsOf(written);
    }
}
