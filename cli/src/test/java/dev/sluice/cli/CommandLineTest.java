package dev.sluice.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineTest extends CommandTestBase {

    @Test
    void parseShowsEachChange() throws IOException {
        assertThat(run(
                        "parse",
                        "--columns=id:int64:key,price:decimal(9,2),day:date,at:timestamp,b:binary",
                        "--cdc.delimiter=\\t",
                        file("i\t7\t0.3\t2024/3/1\t2024-03-01 10:15\tAP8=\nD\t7")))
                .isZero();
        assertThat(out.toString().lines())
                .containsExactly(
                        "{\"op\":\"insert\",\"table\":\"sample\",\"row\":{\"id\":7,\"price\":\"0.30\",\"day\":\"2024-03-01\",\"at\":\"2024-03-01T10:15:00Z\",\"b\":\"AP8=\"}}",
                        "{\"op\":\"delete\",\"table\":\"sample\",\"row\":{\"id\":7}}");
    }

    @Test
    void parseShowsTheFinalRowsInKeyOrder() throws IOException {
        assertThat(run(
                        "parse",
                        "--final",
                        "--cdc.missing=?",
                        "--columns=id:int32:key,a:string,b:string",
                        file("I|10|a|b\nI|9|x|?\nU|10|?|c\nI|3|y|y\nD|3\nU|4|?|z")))
                .isZero();
        assertThat(out.toString().lines())
                .containsExactly("{\"id\":9,\"a\":\"x\",\"b\":null}", "{\"id\":10,\"a\":\"a\",\"b\":\"c\"}");
    }

    @Test
    void aBadLineIsAFailedRun() throws IOException {
        assertThat(run("parse", "--columns=id:int32:key,a:string", file("I|1|a\nI;2;b")))
                .isEqualTo(1);
        assertThat(err.toString())
                .contains("sample, line 2", "seems to use ';'")
                .doesNotContain("Exception");
    }

    @Test
    void aMisspeltDeadLetterFolderDoesNotLookEmpty() {
        assertThat(run("dead-letters", "list", "cdc-to-kudu", "--dead-letters.folder=" + folder.resolve("typo")))
                .isEqualTo(1);
        assertThat(err.toString()).contains("no folder", "typo");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "run cdc-to-kudu --kafka.topik=t|did you mean 'kafka.topic'",
                "run cdc-to-kudu --kafka.clent.security.protocol=x|did you mean 'kafka.client.*'",
                "run cdc-to-kudu --KUDU_MASTERS=x|did you mean 'kudu.masters'",
                "run cdc-to-kudu --output.create-topics=true|--help lists",
                "run sql sql/read.sql|--script=sql/read.sql",
                "run route|Set kafka.servers",
                "run nothing|nothing",
                "run|Missing required subcommand",
                "parse --columns=id:long f|unknown type",
                "parse --columns=id:int8 --cdc.charset=x f|cdc.charset=x",
                "parse --columns=id:int8 absent.csv|Cannot read absent.csv"
            })
    void aWrongCallExitsWithTwo(String call, String message) {
        assertThat(run(Splitter.on(' ').splitToStream(call).toArray(String[]::new)))
                .isEqualTo(2);
        assertThat(err.toString()).contains(message);
    }

    @Test
    void helpListsTheSettingsWithTheirDefaults() {
        assertThat(run("run", "enrich", "--help")).isZero();
        assertThat(out.toString()).contains("--enrich.refresh-interval=10 min");
        assertThat(out.toString()).contains("--kudu.max-batch-rows=50000", "--kafka.client.*", "Also kafka.ips");
    }
}
