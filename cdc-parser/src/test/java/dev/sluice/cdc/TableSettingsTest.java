package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSettingsTest {
    private static CdcParserBuilder parser(String... settings) {
        return Reading.with(Reading.with("fields=op,table,columns"), settings)
                .schemas(SchemaProvider.of(
                        TableSchema.parse("shop.items", "id:int32:key,name:string,day:date"),
                        TableSchema.parse("orders", "id:int32:key,name:string,day:date")));
    }

    private static Reading read(CdcParserBuilder parser, String text) {
        return Reading.of(parser.build(), text.getBytes(UTF_8));
    }

    @Test
    void optionalColumnsOfOneTableLetNoCutLineOfAnotherThrough() {
        Reading reading = read(parser("for.shop.items.optional-columns=1"), "I|shop.items|1|a\nI|orders|2|cut");

        assertThat(reading.shown()).containsExactly("INSERT[1, a]");
        assertThat(reading.onlyFault()).contains("line 2", "table 'orders' needs 5");
    }

    @Test
    void aTableStartsFromTheFeedsSettingsWhateverTheirOrder() {
        CdcParserBuilder parser =
                parser("for.orders.columns=day,id", "for.shop.items.pattern.day=yyyyMMdd", "pattern.day=dd/MM/yyyy");

        assertThat(read(parser, "I|orders|02/03/2024|1\nI|shop.items|1|a|20240302")
                        .clean())
                .containsExactly("INSERT[1, 2024-03-02]", "INSERT[1, a, 2024-03-02]");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "for.order.optional-columns=1; table 'order'",
                "for.orders.delimiter=,; apply to the whole feed",
                "for.orders.optional-columns=x; Cannot use cdc.for.orders.optional-columns=x",
                "for.orders.pattern.dya=yyyy; no column 'dya'"
            })
    void aWrongSettingIsRefusedWhenTheParserIsBuilt(String setting, String message) {
        assertThatThrownBy(() -> parser(setting).build()).hasMessageContaining(message);
    }
}
