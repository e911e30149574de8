package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Joiner;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.sluice.core.Message;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoundTripTest {
    private static final TableSchema TEXTS = TableSchema.parse("t", "a:string,b:string,c:string");
    private static final List<String> PIECES =
            List.of("a", "N", " ", "\"", "\\", "\n", "\r\n", "|", ",", "@", "\u0001", "螺", "😀", "¦", "plain words");

    private static String text(Random random) {
        return Stream.generate(() -> PIECES.get(random.nextInt(PIECES.size())))
                .limit(random.nextInt(6))
                .collect(joining());
    }

    private static String escaped(String text, String delimiter) {
        return text.codePoints()
                .mapToObj(c -> c == '\n'
                        ? "\\n"
                        : c == '\r'
                                ? "\\r"
                                : (c == '\\' || delimiter.indexOf(c) >= 0 ? "\\" : "") + Character.toString(c))
                .collect(joining());
    }

    /** The input is several times the stream's buffer, so lines and characters straddle its ends. */
    @ParameterizedTest(name = "{0}, quoted {1}, {2}")
    @CsvSource(
            delimiter = '#',
            value = {
                ",#true#UTF-8",
                "|@|#true#UTF-8",
                "||#true#GB18030",
                "¦#true#UTF-8",
                "|#false#UTF-8",
                "|@|#false#GB18030",
                "'\u0001'#false#UTF-8",
                "螺¦#false#UTF-8"
            })
    void whatIsWrittenIsReadBackAsAMessageAndAsAStream(String delimiter, boolean quoted, String charset)
            throws IOException {
        Random random = new Random(delimiter.hashCode());
        List<List<Object>> rows = new ArrayList<>();
        StringBuilder feed = new StringBuilder();
        for (int i = 0; i < 10_000; i++) {
            List<String> cells = Stream.generate(() -> random.nextInt(8) == 0 ? null : text(random))
                    .limit(TEXTS.size())
                    .toList();
            rows.add(new ArrayList<>(cells));
            cells.forEach(cell -> feed.append(feed.isEmpty() || feed.charAt(feed.length() - 1) == '\n' ? "I" : "")
                    .append(delimiter)
                    .append(
                            cell == null
                                    ? "\\N"
                                    : quoted ? '"' + cell.replace("\"", "\"\"") + '"' : escaped(cell, delimiter)));
            feed.append(random.nextBoolean() ? "\n" : "\r\n");
        }
        CdcParserBuilder syntax =
                CdcParser.delimited(delimiter).charset(Charset.forName(charset)).schema(TEXTS);
        CdcParser parser = (quoted ? syntax.quote('"') : syntax.backslashEscapes(true)).build();
        byte[] bytes = feed.toString().getBytes(Charset.forName(charset));

        Reading message = Reading.of(parser, bytes);
        assertThat(message.bad()).isEmpty();
        assertThat(message.changes().stream()
                        .map(change -> Reading.cells(change.row()))
                        .toList())
                .isEqualTo(rows);
        assertThat(Reading.ofStream(parser, bytes)).isEqualTo(message);
    }

    @Test
    void quotedInputIsReadAsFastCsvReadsIt() throws IOException {
        Random random = new Random(2);
        String feed = Stream.generate(() -> Stream.generate(() -> text(random))
                        .limit(TEXTS.size())
                        .map(cell -> random.nextBoolean()
                                        || cell.startsWith("\"")
                                        || CharMatcher.anyOf(",\r\n").matchesAnyOf(cell)
                                ? '"' + cell.replace("\"", "\"\"") + '"'
                                : cell)
                        .collect(joining(",")))
                .limit(5000)
                .collect(joining("\r\n"));
        try (CsvReader<CsvRecord> oracle = CsvReader.builder().ofCsvRecord(feed)) {
            Reading ours = Reading.of(
                    CdcParser.delimited(",")
                            .quote('"')
                            .nullMarker(null)
                            .fields("columns")
                            .schema(TEXTS)
                            .build(),
                    feed.getBytes(UTF_8));
            assertThat(ours.changes().stream()
                            .map(change -> Reading.cells(change.row()))
                            .toList())
                    .hasSize(5000)
                    .isEqualTo(oracle.stream().map(CsvRecord::getFields).toList());
        }
    }

    @Test
    void numbersAndTimesAreReadAsJavaPrintsThem() {
        Random random = new Random(3);
        TableSchema schema = TableSchema.parse(
                "t", "i:int64,d:double,f:float,m:decimal(18,4),w:decimal(38,9),day:date,at:timestamp");
        ChangeReader reader =
                Reading.plain().fields("columns").schema(schema).build().newReader();
        for (int i = 0; i < 20_000; i++) {
            OffsetDateTime time = Instant.EPOCH
                    .plus(random.nextLong() >> 8, ChronoUnit.MICROS)
                    .atOffset(ZoneOffset.ofTotalSeconds(900 * random.nextInt(-48, 48)));
            Object[] values = {
                random.nextLong() >> random.nextInt(64),
                Double.longBitsToDouble(random.nextLong()),
                Float.intBitsToFloat(random.nextInt()),
                BigDecimal.valueOf(random.nextLong() >> random.nextInt(18, 64), random.nextInt(5)),
                BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(-5, 10)),
                time.toLocalDate(),
                time
            };
            assertThat(reader.read(Message.of(Joiner.on('|').join(values)))
                            .get(0)
                            .row())
                    .isEqualTo(PackedRow.of(schema, values));
        }
    }
}
