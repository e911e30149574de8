package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import com.google.common.base.Utf8;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.TableSchema;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the bytes, the parser gives changes and dead letters and throws nothing. */
class ScannerFuzz {
    private static final List<CdcParser> PARSERS = Stream.of(
                    Reading.plain(),
                    CdcParser.delimited("||").quote('"').missingMarker(""),
                    CdcParser.delimited("螺|").backslashEscapes(true).hexBinary(true),
                    CdcParser.dialect(Dialect.TICDC).header(true),
                    CdcParser.dialect(Dialect.AWS_DMS)
                            .charset(Charset.forName("GBK"))
                            .codes(LineKind.BEFORE, "B"),
                    Reading.plain()
                            .fields("op,before,columns")
                            .timeZone(ZoneId.of("Europe/Berlin"))
                            .optionalColumns(1))
            .flatMap(syntax -> Stream.of(
                            "string",
                            "varchar(2)",
                            "int16",
                            "int64",
                            "double",
                            "float",
                            "decimal(9,2)",
                            "decimal(38,0)",
                            "bool",
                            "date",
                            "timestamp",
                            "binary")
                    .map(type -> syntax.truncates(TruncatePolicy.DEAD_LETTER)
                            .maxLineBytes(2000)
                            .schema(TableSchema.parse("t", "k:string:key,v:" + type))
                            .build()))
            .toList();

    /** A seed for each parser, so that a short run gets as far as the values. */
    static Stream<byte[]> seeds() {
        List<String> values = List.of("text", "-12.50e1", "2024-03-01 10:15:00.5+01:00", "AP8=");
        List<String> lines = List.of(
                "I|k|%1$s\nU|k|%1$s\nD|k",
                "U||\"k\"||%1$s\nI||k||\"%1$s\"",
                "I螺|k\\n螺|%s",
                "o,t,s,k,v\nI,t,s,k,%s",
                "B,k,%1$s\r\nU,j,%1$s",
                "U|k|%1$s|j|%1$s");
        return IntStream.range(0, PARSERS.size())
                .boxed()
                .flatMap(i -> values.stream()
                        .map(value -> ((char) i.intValue()
                                        + lines.get(i * lines.size() / PARSERS.size())
                                                .formatted(value))
                                .getBytes(UTF_8)));
    }

    @MethodSource("seeds")
    @FuzzTest
    void onlyDeadLettersComeOfBadInput(byte[] data) {
        if (data.length > 0) {
            byte[] input = Arrays.copyOfRange(data, 1, data.length);
            Reading reading = Reading.of(PARSERS.get(Byte.toUnsignedInt(data[0]) % PARSERS.size()), input);
            for (Change change : reading.changes()) {
                assertThat(Utf8.isWellFormed(change.row().getBytes(0))).isTrue();
                assertThat(change.toString()).isNotEmpty();
            }
            for (DeadLetter letter : reading.bad()) {
                assertThat(com.google.common.primitives.Bytes.indexOf(input, letter.input()))
                        .isNotNegative();
            }
        }
    }
}
