package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Origin;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.io.InputStream;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinesTest {
    private static final String ITEMS = "id:int32:key,name:string,n:int32";

    @Test
    void howAFileWasSavedChangesNothing() {
        assertThat(Reading.of(Reading.plain(), ITEMS, "\uFEFFi|1|a|2\r\n\r\n|||\n  \n U |1|b|\r\nd|1\nD|1|b|3\r")
                        .clean())
                .containsExactly("INSERT[1, a, 2]", "UPSERT[1, b, null]", "DELETE[1, ?, ?]", "DELETE[1, b, 3]");
    }

    @ParameterizedTest(name = "{1}")
    @CsvSource(delimiter = '#', commentCharacter = '~', quoteCharacter = '`', textBlock = """
            I;2;b;3#this line seems to use ';'
            I|2|b#has 3 fields, but table 't' needs 4
            U|2#has 2 fields
            D|2|b#or 2 for the key alone
            I|2|b|c|3#quote a value that holds the delimiter
            X|2|b|3#'X', is not one of the operations
            I|\\N|b|3#column 'id'
            I|2|"open|3#quote
            I|2|"b"c|3#text after its closing quote
            """)
    void aBadLineKeepsItsBytesAndItsNeighboursLand(String line, String cause) {
        Reading reading =
                Reading.of(Reading.plain().quote('"'), ITEMS, "I|1|\"two\nlines\"|1\n" + line + "\r\nI|3|\"c\"|3");
        assertThat(reading.onlyFault()).contains("in, line 3: ", cause);
        assertThat(reading.bad().get(0).inputText()).isEqualTo(line);
        assertThat(reading.shown()).containsExactly("INSERT[1, two\nlines, 1]", "INSERT[3, c, 3]");
    }

    @Test
    void aDelimiterTypedInQuotesIsShown() {
        assertThat(Reading.of(CdcParser.delimited("\"|\""), ITEMS, "I|1|a|2").onlyFault())
                .contains("seems to use '|'", "instead of '\"|\"'");
        assertThat(Reading.of(CdcParser.delimited("|@|"), ITEMS, "I|@|1|@|a").onlyFault())
                .doesNotContain("seems to use");
    }

    @Test
    void aFaultyHeaderHidesNoRows() {
        assertThat(Reading.of(Reading.plain().header(true), ITEMS, "op|id|name|n\rI|1|a|2\r")
                        .onlyFault())
                .contains("lone CR");
        assertThat(Reading.of(Reading.plain().header(true).quote('"'), ITEMS, "op|\"id|name|n\nI|1|a|2")
                        .bad())
                .hasSize(2);
    }

    @Test
    void valueNullAndMissingStayApart() {
        assertThat(Reading.of(
                                Reading.plain().quote('"').nullMarker("NULL").missingMarker(""),
                                ITEMS,
                                "U|1||NULL\nU|1|\"\"|\nU|1|\"NULL\"|2")
                        .clean())
                .containsExactly("UPDATE[1, ?, null]", "UPDATE[1, , ?]", "UPSERT[1, NULL, 2]");
    }

    @Test
    void aSelfOverlappingDelimiterIsRefusedOnlyWhereItIsAmbiguous() {
        Reading reading = Reading.of(
                CdcParser.delimited("||"), "id:int32:key,a:string,b:string", "I||1||||b\nI||2||a|||b\nI||3||a|b||c|");
        assertThat(reading.onlyFault()).contains("line 2", "ambiguous");
        assertThat(reading.shown()).containsExactly("INSERT[1, , b]", "INSERT[3, a|b, c|]");
    }

    @Test
    void gbkIsDecodedBeforeItIsDividedAndMalformedBytesAreRefused() {
        byte[] barAsSecondByte = {(byte) 0x96, '|'};
        byte[] bad = com.google.common.primitives.Bytes.concat(
                "I|2|".getBytes(UTF_8), new byte[] {(byte) 0xFF}, " |2".getBytes(UTF_8));
        byte[] input = com.google.common.primitives.Bytes.concat(
                "I|1|".getBytes(UTF_8), barAsSecondByte, "|1\n".getBytes(UTF_8), bad);
        Charset gbk = Charset.forName("GBK");
        Reading reading = Reading.of(
                Reading.plain()
                        .charset(gbk)
                        .schema(TableSchema.parse("t", ITEMS))
                        .build(),
                input);
        assertThat(reading.shown()).containsExactly("INSERT[1, " + new String(barAsSecondByte, gbk) + ", 1]");
        assertThat(reading.onlyFault()).contains("line 2: column 'name'", "charset");
        assertThat(reading.bad().get(0).input()).isEqualTo(bad);
        assertThat(Reading.of(
                                Reading.plain()
                                        .schema(TableSchema.parse("t", ITEMS))
                                        .build(),
                                bad)
                        .onlyFault())
                .contains("charset");
    }

    @Test
    void limitsAreRefusedByName() {
        assertThat(Reading.of(Reading.plain(), ITEMS, "|".repeat(1_000_000)).onlyFault())
                .contains("more than 4096 fields");
        CdcParser parser = Reading.plain()
                .maxLineBytes(100)
                .schema(TableSchema.parse("t", ITEMS))
                .build();
        assertThat(Reading.of(parser, ("I|1|" + "x".repeat(100) + "|1").getBytes(UTF_8))
                        .onlyFault())
                .contains("limit of 100 bytes");
        InputStream endless = new InputStream() {
            @Override
            public int read() {
                return 'x';
            }

            @Override
            public int read(byte[] into, int from, int length) {
                return length;
            }
        };
        assertThatThrownBy(() -> parser.newReader().read(endless, Origin.of("in"), change -> {}, letter -> {}))
                .hasMessageContaining("in, line 1: the line is longer");
    }

    @Test
    void metadataIsStoredOrSkippedAndColumnsMayComeInAnyOrder() {
        assertThat(Reading.of(
                                Reading.plain()
                                        .fields("@at,op@kind,columns")
                                        .skipFields(1)
                                        .skipTrailingFields(1)
                                        .columns("name", "-", "ID")
                                        .codes(LineKind.UPDATE, "upd"),
                                "id:int32:key,kind:string,name:string,at:int64,other:string",
                                "9|Upd|x|a|y|1|z\n10|D|x|1|z")
                        .clean())
                .containsExactly("UPSERT[1, Upd, a, 9]", "DELETE[1, D, ?, 10]");
        assertThat(Reading.of(Reading.plain().fields("columns").header(true), ITEMS, "N|name|id\n2|a|1")
                        .clean())
                .containsExactly("INSERT[1, a, 2]");
        assertThat(Reading.of(Reading.plain().header(true), ITEMS, "op|id|colour\nI|1|red")
                        .onlyFault())
                .contains("the header does not fit", "no column 'colour'");
        assertThat(Reading.of(Reading.plain().optionalColumns(1), ITEMS, "U|1|a")
                        .clean())
                .containsExactly("UPSERT[1, a]");
    }

    @Test
    void anOldImageMakesAKeyChangeDeleteTheOldRow() {
        assertThat(Reading.of(
                                Reading.plain().fields("op,columns,before-key"),
                                ITEMS,
                                "U|2|a|1|1\nU|2|b|1|2\nI|3|c|1|\nD|3|||")
                        .clean())
                .containsExactly(
                        "DELETE[1, ?, ?]",
                        "UPSERT[2, a, 1]",
                        "UPSERT[2, b, 1]",
                        "INSERT[3, c, 1]",
                        "DELETE[3, , null]");
        assertThat(Reading.of(
                                Reading.plain().fields("op,before,columns").missingMarker("?"),
                                ITEMS,
                                "U|1|a|5|2|?|6\nD|2|a|6|||")
                        .clean())
                .containsExactly("DELETE[1, a, 5]", "UPSERT[2, a, 6]", "DELETE[2, a, 6]");
        assertThat(Reading.of(Reading.plain().fields("op,before-key,columns").missingMarker("?"), ITEMS, "U|1|2|?|6")
                        .onlyFault())
                .contains("column 'name' is in neither image");

        Reading pairs = Reading.of(
                Reading.plain().codes(LineKind.BEFORE, "B"),
                ITEMS,
                "B|1|a|1\nU|1|b|1\nB|1|b|1\n\nU|2|b|1\nB|5|x|1\nI|6|y|1\nB|7|z|1");
        assertThat(pairs.shown())
                .containsExactly(
                        "UPSERT[1, b, 1]", "DELETE[1, b, 1]", "UPSERT[2, b, 1]", "INSERT[6, y, 1]", "DELETE[7, z, 1]");
        assertThat(pairs.onlyFault()).contains("line 6", "no readable update");
    }

    @Test
    void anOldImageAtTheEndOfAMessageDoesNotResetColumnsThatTheFeedLacks() {
        Reading reading = Reading.of(Reading.with("codes.before=B", "columns=id,name"), ITEMS, "B|1|a");
        assertThat(reading.changes()).isEmpty();
        assertThat(reading.onlyFault()).contains("keep each pair of images together");
    }

    @Test
    void aTruncateFollowsItsPolicy() {
        assertThatThrownBy(() -> Reading.of(Reading.plain(), ITEMS, "T"))
                .hasMessageContaining("in, line 1: 'T' is a truncate");
        assertThat(Reading.of(Reading.plain().truncates(TruncatePolicy.DEAD_LETTER), ITEMS, "T")
                        .onlyFault())
                .contains("truncate");
        assertThat(Reading.of(Reading.plain().truncates(TruncatePolicy.SKIP), ITEMS, "T\nD|1")
                        .clean())
                .hasSize(1);
    }

    @Test
    void tablesAreMappedFilteredAndNeverMergedByAccident() {
        CdcParser parser = CdcParser.dialect(Dialect.TICDC)
                .schemas(
                        SchemaProvider.of(TableSchema.parse("a", "id:int8:key"), TableSchema.parse("b", "id:int8:key")))
                .mapTable("s.x", "b")
                .includeTables("[a-x]")
                .build();
        Reading reading = Reading.of(parser, "I,a,s,1\nI,x,s,2\nI,z,s,3\nI,a,other,4\nI,c,s,5".getBytes(UTF_8));
        assertThat(reading.changes()).map(Change::table).containsExactly("a", "b");
        assertThat(reading.bad())
                .map(DeadLetter::reason)
                .satisfiesExactly(
                        reason -> assertThat(reason).contains("would both go"),
                        reason -> assertThat(reason).contains("'s.c', which is unknown"));
    }
}
