package dev.sluice.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.DeadLetter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the tables here, a slash ends a line. */
class HeaderTest {
    private static Reading read(String text, String... settings) {
        return Reading.of(
                Reading.with(Reading.plain().header(true), settings),
                "id:int32:key,name:string,n:int32",
                text.replace('/', '\n'));
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            id|op|name|n/1|I|a|2/3|U|b|/1|D||
            name|n|id|change/a|2|1|I/b||3|U/||1|D
            op|id|name|n|/I|1|a|2|/U|3|b||/D|1|||
            id|name|n|Op||/1|a|2|I||/3|b||U||/1|||D||
            """)
    void theOperationMayBeAnyFieldAndLinesMayEndInADelimiter(String text) {
        assertThat(read(text).clean()).containsExactly("INSERT[1, a, 2]", "UPSERT[3, b, null]", "DELETE[1, , null]");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            op|id|name|n|note/I|1|a|2|x#no column 'note'#skip-columns=note
            note|op|id|name|n/x|I|1|a|2#no column 'note'#skip-columns=note
            id|note|name|n|op/1|x|a|2|I#no column 'note'#skip-columns=note
            Items, March/op|id|name|n/I|1|a|2#is not the header#skip-lines=1
            Items|||/op|id|name|n/I|1|a|2#is not the header#skip-lines=1
            sep=|/op|id|name|n/I|1|a|2#names the delimiter#skip-lines=1
            """)
    void aRefusalNamesItsCauseAndTheSettingThatPassesOverIt(String text, String cause, String setting) {
        Reading refused = read(text);
        assertThat(refused.changes()).isEmpty();
        assertThat(refused.bad())
                .map(DeadLetter::reason)
                .isNotEmpty()
                .allSatisfy(reason ->
                        assertThat(reason).contains(cause, "cdc." + setting).doesNotContain("one of the operations"));
        assertThat(read(text, setting).clean()).containsExactly("INSERT[1, a, 2]");
    }

    @Test
    void listedColumnsRenameAHeadersFieldsButNeverReorderThem() {
        String columns = "columns=id,name,n";
        assertThat(read("op|ID|name|n/I|1|a|2", columns).clean()).containsExactly("INSERT[1, a, 2]");
        assertThat(read("op|name|label|count/I|1|a|2", columns).clean()).containsExactly("INSERT[1, a, 2]");

        Reading reordered = read("op|n|name|id/I|2|a|1", columns);
        assertThat(reordered.changes()).isEmpty();
        assertThat(reordered.onlyFault()).contains("[op, n, name, id]", "remove cdc.columns");
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            op;id;name;n/I;1;a;2#seems to use ';'
            I|1|a|2#is not the header
            id|name|n/1|a|2#no field for the operation
            op|id|name|n|/I|1|a|2|x#has 5 fields
            op|id|name|n/I|1|a|2|#ends in a delimiter
            name|op|id|n/7|D#but the header has 4
            op|id|name|n/op|id|name|n#repeats the header
            op| id| name| n/I| 1| a| 2#a space after each delimiter
            op|id||n/I|1|a|2#has no name
            """)
    void whatCannotBeReadIsRefusedForItsRealCause(String text, String cause) {
        Reading reading = read(text);
        assertThat(reading.changes()).isEmpty();
        assertThat(reading.bad())
                .isNotEmpty()
                .allMatch(letter -> letter.reason().contains(cause), cause);
    }

    @Test
    void aTitleDoesNotMakeTheHeaderARowWhenTheColumnsAreListed() {
        Reading reading = Reading.of(
                Reading.with("header=true", "fields=columns", "columns=a,b"), "a:string:key,b:string", "Title|\na|b");
        assertThat(reading.changes()).isEmpty();
        assertThat(reading.bad().get(0).reason()).contains("cdc.skip-lines");
    }

    @Test
    void spacesInTheHeaderAloneAreHarmless() {
        assertThat(read("op| id| name| n/I|1| a|2").clean()).containsExactly("INSERT[1,  a, 2]");
        assertThat(read("op| id| name| n/I| 1| a| 2", "delimiter=|\\x20").clean())
                .containsExactly("INSERT[1, a, 2]");
    }

    @Test
    void skippedLinesNeedNotBeWellFormedAndStillCount() {
        assertThat(read("\"open//op|id|name|n/I|x|a|2", "quote=\"", "skip-lines=2")
                        .onlyFault())
                .contains("line 4: column 'id'");
    }

    @Test
    void aDeclaredLastFieldMayHaveNoName() {
        assertThat(read("op|id|name|n|/I|1|a|2|", "skip-trailing-fields=1").clean())
                .containsExactly("INSERT[1, a, 2]");
        assertThat(read("op|id|name|n|/I|1|a|2|", "columns=id,name,n,-").clean())
                .containsExactly("INSERT[1, a, 2]");
    }
}
