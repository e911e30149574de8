package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.sluice.core.TableSchema;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Hooks turn the shortcut off, so the general path is the model. */
class ShortcutTest {
    private static final TableSchema TABLE = TableSchema.parse(
            "t",
            "id:int64:key,s:string,v:varchar(4),small:int8,n:int32:required,d:double,f:float,m:decimal(9,2),w:decimal(30,4),b:bool,day:date,at:timestamp,last:string");
    private static final List<String> ORDINARY = List.of(
            "7",
            "a bolt of some length",
            "螺",
            "-12",
            "123456789",
            "2.5e-1",
            "-0.5",
            "1234567.8",
            "-3",
            "TRUE",
            "2024-03-01",
            "2024-03-01 10:15:00.5",
            "x");
    private static final List<String> ODD = List.of(
            "",
            " ",
            "\\N",
            "NULL",
            "?",
            "\"",
            "\"\"",
            "\"a\"\"b\"",
            "\"1\"",
            "\"a\nb\"",
            "\"x\"y",
            "|",
            "@|",
            ",",
            "\t",
            "\r",
            "\0",
            "é",
            "😀😀",
            "abcde",
            "-",
            "+1",
            ".",
            "5.",
            ".5",
            "1.234",
            "7.0",
            " 1 ",
            "128",
            "-0",
            "-0.0",
            "2147483648",
            "12345678901234567",
            "-9223372036854775808",
            "99999999",
            "1e999",
            "NaN",
            "0000-01-01",
            "1:",
            "y",
            "ก",
            "힣",
            "螺丝钉和螺母");

    static final class Unchanged extends ChangeHooks {
        private static final long serialVersionUID = 1L;
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "|#false#\\N#op,columns",
                "|@|#true#NULL#op,skip,columns",
                "||#false#''#columns",
                "'\t'#true#''#op,columns,skip",
                "¦#true#0#columns",
                "-#false#\\N#op,columns"
            })
    void itReadsWhatTheGeneralPathReads(String delimiter, boolean quoted, String nullMarker, String fields) {
        Random random = new Random(delimiter.hashCode());
        StringBuilder feed = new StringBuilder();
        for (int line = 0; line < 8000; line++) {
            Stream<String> cells = Splitter.on(',')
                    .splitToStream(fields)
                    .flatMap(field -> field.equals("columns")
                            ? ORDINARY.stream()
                                    .map(cell -> cell.replace(delimiter, "/"))
                                    .map(cell -> cell.replaceAll("^/|e/", ""))
                            : Stream.of(
                                    field.equals("op")
                                            ? "IUDuT"
                                                    .substring(random.nextInt(5))
                                                    .substring(0, 1)
                                            : "skipped"));
            feed.append(cells.map(cell -> random.nextInt(12) > 0
                                    ? cell
                                    : (random.nextInt(4) == 0 ? cell : "") + ODD.get(random.nextInt(ODD.size())))
                            .map(cell ->
                                    quoted && random.nextInt(3) == 0 ? '"' + cell.replace("\"", "\"\"") + '"' : cell)
                            .collect(joining(delimiter)))
                    .append(List.of("\n", "\r\n", "\n\n").get(random.nextInt(3)));
        }
        byte[] bytes = feed.toString()
                .replaceFirst("(?s)(.{9000}some)", "$1" + "z".repeat(17_000))
                .stripTrailing()
                .getBytes(UTF_8);
        random.ints(200, 0, bytes.length).forEach(at -> bytes[at] = (byte) 0xE8);
        CdcParserBuilder parser = CdcParser.delimited(delimiter)
                .nullMarker(nullMarker)
                .missingMarker("?")
                .fields(fields)
                .truncates(TruncatePolicy.SKIP)
                .schema(TABLE);

        ChangeReader withShortcut =
                (quoted ? parser.quote('"') : parser).build().newReader();
        ChangeReader without = parser.hooks(new Unchanged()).build().newReader();
        Reading quick = Reading.of(withShortcut, bytes);
        Reading general = Reading.of(without, bytes);

        assertThat(withShortcut.shortcutLines()).isGreaterThan(quick.changes().size() / 2);
        assertThat(without.shortcutLines()).isZero();
        assertThat(quick.changes()).hasSizeGreaterThan(1500).isEqualTo(general.changes());
        assertThat(quick.bad()).hasToString(general.bad().toString());
    }
}
