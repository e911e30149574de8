package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.TableSchema;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TombstonesTest {
    private static final String COLUMNS = "shop:string:key,id:int32:key,name:string:required";
    private static final Origin ORIGIN = Origin.kafka("items", 0, 7);

    private static CdcParser parser(String... settings) {
        return Reading.with(settings).schema(TableSchema.parse("t", COLUMNS)).build();
    }

    private static Reading tombstone(CdcParser parser, String key) {
        Reading reading = new Reading(new ArrayList<>(), new ArrayList<>());
        parser.newReader()
                .read(
                        new Message(key == null ? null : key.getBytes(UTF_8), null, ORIGIN),
                        reading.changes()::add,
                        reading.bad()::add);
        return reading;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            fields=op,columns#a|7
            fields=columns#a|7
            fields=op,table,skip,columns#a|7
            header=true#a|7
            columns=name,id,shop#7|a
            """)
    void aTombstoneDeletesByTheKeyOfItsMessage(String setting, String key) {
        assertThat(tombstone(parser("tombstones=delete", setting), key).clean()).containsExactly("DELETE[a, 7, ?]");
        assertThat(tombstone(parser("tombstones=skip", setting), key).clean()).isEmpty();
    }

    @Test
    void inAFeedOfManyTablesTheKeyNamesItsTable() {
        CdcParser parser = Reading.with("tombstones=delete", "fields=op,table,schema,columns", "include-tables=s\\..*")
                .schemas(table -> TableSchema.parse(table, COLUMNS))
                .build();
        assertThat(tombstone(parser, "u|s|a|7").changes()).map(Change::table).containsExactly("u");
        assertThat(tombstone(parser, "u|other|a|7").clean()).isEmpty();
        assertThat(tombstone(parser, "a|7").onlyFault()).contains("the table's name");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            #has no key
            7#[shop, id]
            a|x#column 'id'
            'a|7\\na|8'#line break
            """)
    void aKeyThatCannotBeReadIsSetAside(String key, String cause) {
        Reading reading = tombstone(parser("tombstones=delete"), key == null ? null : key.translateEscapes());
        assertThat(reading.onlyFault()).contains("offset 7: ", "tombstone", cause);
        assertThat(reading.changes()).isEmpty();
    }

    @Test
    void aDeserializerSeesNoKeyAndSoRefusesToDelete() {
        CdcParser parser = parser("tombstones=delete");
        assertThatThrownBy(parser::asDeserializationSchema).hasMessageContaining("key");
    }

    @Test
    void withoutAChoiceATombstoneFailsEvenWhereBadLinesAreSetAside() {
        assertThatThrownBy(() -> tombstone(parser(), "a|7"))
                .hasMessageContainingAll("offset 7", "compacted", "delete", "skip");
    }
}
