package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.sluice.core.Operation;
import dev.sluice.core.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Public sample files. They are other people's, so they are read from a folder beside the project, where there is one. */
@EnabledIf("samplesArePresent")
class SamplesTest {
    private static final Path SAMPLES = Path.of(System.getProperty("sluice.samples"));

    static boolean samplesArePresent() {
        return Files.isDirectory(SAMPLES);
    }

    private static String read(String file) throws IOException {
        return Files.readString(SAMPLES.resolve(file));
    }

    private static List<String> finalRows(Reading reading) {
        assertThat(reading.bad()).isEmpty();
        Map<Long, String> table = new TreeMap<>();
        reading.changes()
                .forEach(change -> table.compute(
                        change.row().getLong(0),
                        (key, old) -> change.operation() == Operation.DELETE
                                ? null
                                : Joiner.on(',').join(Reading.cells(change.row()))));
        return List.copyOf(table.values());
    }

    @ParameterizedTest
    @CsvSource({"1,pk", "2,pk", "3,pk", "4,pk", "1,uk", "2,uk", "3,uk", "4,uk"})
    void ticdcFeeds(int feed, String kind) throws IOException {
        TableSchema table = TableSchema.parse(
                "update_" + kind, kind.equals("pk") ? "id:int32:key,pad:string" : "id:int32:key,uk:int32,pad:string");
        byte[] lines = read("ticdc/clustered/changefeed" + feed + "_" + kind + ".res")
                .replaceAll("(?m)^#.*$", "")
                .getBytes(UTF_8);
        assertThat(finalRows(Reading.of(
                        CdcParser.dialect(Dialect.TICDC)
                                .skipFields(feed % 2 == 0 ? 2 : 1)
                                .schema(table)
                                .build(),
                        lines)))
                .isEqualTo(read("ticdc/expected-update_" + kind + ".csv")
                        .lines()
                        .skip(1)
                        .toList());
    }

    @Test
    void ticdcEncoderVectors() throws IOException {
        JsonArray vectors =
                JsonParser.parseString(read("ticdc/encoder-vectors.json")).getAsJsonArray();
        assertThat(vectors).hasSize(10).allSatisfy(element -> {
            JsonObject vector = element.getAsJsonObject();
            List<List<String>> expected = new Gson()
                    .fromJson(vector.get("fields"), new com.google.gson.reflect.TypeToken<List<List<String>>>() {});
            CdcParserBuilder parser = CdcParser.dialect(Dialect.TICDC)
                    .fields("columns")
                    .delimiter(vector.get("delimiter").getAsString());
            String quote = vector.get("quote").getAsString();
            Reading reading = Reading.of(
                    quote.isEmpty() ? parser.noQuote() : parser.quote(quote.charAt(0)),
                    IntStream.range(0, expected.get(0).size())
                            .mapToObj(i -> "f" + i + ":string")
                            .collect(joining(",")),
                    vector.get("text").getAsString());
            assertThat(reading.changes().stream()
                            .map(change -> Reading.cells(change.row()))
                            .toList())
                    .isEqualTo(expected);
        });
    }

    @Test
    void awsDms() throws IOException {
        Reading perTable = Reading.of(
                CdcParser.dialect(Dialect.AWS_DMS).pattern("hired", "d-MMM-yy"),
                "id:int32:key,last:string,first:string,hired:date,office:string",
                read("aws-dms-docs/per-table.csv"));
        assertThat(perTable.clean()).hasSize(4).contains("UPSERT[101, Smith, Bob, 2015-10-08, Los Angeles]");
        assertThat(finalRows(perTable)).isEmpty();

        CdcParser oneOfTwo = CdcParser.dialect(Dialect.AWS_DMS)
                .fields("op,table,schema,columns")
                .includeTables("Names_03.*")
                .schemas(name -> TableSchema.parse(name, "id:int32:key,name:string"))
                .build();
        assertThat(finalRows(Reading.of(
                        oneOfTwo, read("aws-dms-docs/preserve-transactions.csv").getBytes(UTF_8))))
                .containsExactly("16,Mike", "23,Kathy");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "comma_in_quotes",
                "empty",
                "empty_crlf",
                "escaped_quotes",
                "json",
                "newlines",
                "newlines_crlf",
                "quotes_and_newlines",
                "simple",
                "simple_crlf",
                "utf8"
            })
    void csvSpectrum(String name) throws IOException {
        JsonArray expected = JsonParser.parseString(read("csv-spectrum/json/" + name + ".json"))
                .getAsJsonArray();
        String columns = expected.get(0).getAsJsonObject().keySet().stream()
                .map(column -> column + ":string")
                .collect(joining(","));
        Reading reading = Reading.of(
                CdcParser.delimited(",").quote('"').fields("columns").header(true),
                columns,
                read("csv-spectrum/csvs/" + name + ".csv"));
        assertThat(reading.changes())
                .map(change -> JsonParser.parseString(change.row().toString()))
                .isEqualTo(expected.asList());
    }
}
