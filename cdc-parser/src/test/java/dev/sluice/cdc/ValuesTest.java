package dev.sluice.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValuesTest {
    private static Reading read(CdcParserBuilder parser, String type, String text) {
        return Reading.of(parser, "id:int8:key,v:" + type, "I|1|" + text);
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            int64|-9223372036854775808|-9223372036854775808
            int8|' +007 '|7
            int32|''|null
            int32|-7.0|-7
            int32|\\N|null
            string|''|''
            string|' a '|' a '
            double|+2.5e-01|0.25
            double|-inf|-Infinity
            double|0e5|0.0
            float|NaN|NaN
            float|.1|0.1
            decimal(9,2)|-.5|-0.50
            decimal(4,2)|0012.3000|12.30
            decimal(9,2)|1.5E3|1500.00
            decimal(38,1)|-1234567890123456789012345|-1234567890123456789012345.0
            decimal(38,1)|-7|-7.0
            bool|Y|true
            bool|FALSE|false
            date|2024/2/29|2024-02-29
            date|2024-02-29 00:00:00.0|2024-02-29
            timestamp|2024-03-01 10:15:00.000123|2024-03-01T10:15:00.000123Z
            timestamp|2024-03-01T10:15:00.5000000+08:00|2024-03-01T02:15:00.500Z
            timestamp|1969/12/31 23:59 -0130|1970-01-01T01:29:00Z
            timestamp|2024-03-01 10:15:00+02|2024-03-01T08:15:00Z
            timestamp|2024-03-01|2024-03-01T00:00:00Z
            """)
    void reads(String type, String text, String expected) {
        assertThat(read(Reading.plain(), type, text).clean()).containsExactly("INSERT[1, " + expected + "]");
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '|', textBlock = """
            int64|9223372036854775808|out of range
            int8|128|out of range
            int32|1,000|not an integer
            int32|1.000|not an integer
            int32|-|not an integer
            int32:required|''|needs one
            double|1e999|out of range
            double|1e-999|out of range
            double|1d|not a number
            double|0x1p3|not a number
            double|1,5|not a number
            float|1e39|out of range
            decimal(9,2)|0.255|lose digits
            decimal(4,2)|100|too many digits
            decimal(9,2)|1e999999999|too many digits
            decimal(9,2)|.|not a number
            decimal(9,2)|-inf|a decimal cannot hold
            date|45352|spreadsheet
            bool|2|not a boolean
            varchar(2)|abc|3 characters
            binary|a*|not base64
            date|2023-02-29|impossible date
            date|0000-01-01|years 1 to 9999
            date|01/02/2024|ambiguous
            date|2024-03-01 10:15:00|time of day
            timestamp|2024-03-01 24:00:00|impossible time
            timestamp|2024-03-01 10:15:00.1234567|microsecond
            timestamp|2024-03-01 10:15 PM|pattern
            """)
    void refuses(String type, String text, String cause) {
        assertThat(read(Reading.plain(), type, text).onlyFault()).contains("in, line 1: column 'v'", cause);
    }

    @ParameterizedTest(name = "{0} {2}")
    @CsvSource(delimiter = '|', textBlock = """
            zero-dates=null|date|0000-00-00|null
            zero-dates=null|timestamp|0000-00-00 00:00:00.000000|null
            cut-fractions=true|timestamp|2024-03-01 16:00:01.6048053|2024-03-01T16:00:01.604805Z
            cut-fractions=true|timestamp|1969-12-31 23:59:59.9999999 +00:00|1969-12-31T23:59:59.999999Z
            pattern.v=epoch-seconds|timestamp|1709287200|2024-03-01T10:00:00Z
            pattern.v=epoch-seconds|timestamp|-1.25|1969-12-31T23:59:58.750Z
            pattern.v=epoch-millis|timestamp|1709287200000|2024-03-01T10:00:00Z
            pattern.v=epoch-micros|timestamp|1709287200000001|2024-03-01T10:00:00.000001Z
            pattern.v=epoch-millis|date|1709251200000|2024-03-01
            pattern.v=epoch-days|date|19783|2024-03-01
            pattern.v=epoch-days|timestamp|19783|2024-03-01T00:00:00Z
            """)
    void aRefusalNamesTheSettingThatLetsTheValueIn(String setting, String type, String text, String expected) {
        assertThat(read(Reading.with(setting), type, text).clean()).containsExactly("INSERT[1, " + expected + "]");
        assertThat(read(Reading.plain(), type, text).onlyFault())
                .contains(setting.startsWith("pattern") ? "epoch-seconds" : setting);
    }

    @ParameterizedTest(name = "{0} {2}")
    @CsvSource(delimiter = '|', textBlock = """
            zero-dates=null|date|2024-00-00|impossible date
            zero-dates=null|timestamp|0000-00-00 10:00:00|impossible date
            zero-dates=null|date:required|0000-00-00|needs one
            cut-fractions=true|decimal(9,2)|0.255|lose digits
            cut-fractions=true|date|2024-03-01 10:00:00|time of day
            pattern.v=epoch-seconds|timestamp|1709287200000|years 1 to 9999
            pattern.v=epoch-seconds|timestamp|1.0000001|cut-fractions
            pattern.v=epoch-seconds|timestamp|1.70929E+09|epoch-seconds
            pattern.v=epoch-millis|date|1709287200000|time of day
            pattern.v=epoch-days|date|1.5|time of day
            """)
    void aLenientSettingLetsNothingElseIn(String setting, String type, String text, String cause) {
        assertThat(read(Reading.with(setting), type, text).onlyFault()).contains(cause);
    }

    @Test
    void lenientSettingsHoldUnderAPattern() {
        assertThat(read(Reading.with("zero-dates=null", "pattern.v=dd/MM/yyyy"), "date", "00/00/0000")
                        .clean())
                .containsExactly("INSERT[1, null]");
        assertThat(read(Reading.with("zero-dates=null", "pattern.v=epoch-days"), "date", "00000000")
                        .clean())
                .containsExactly("INSERT[1, 1970-01-01]");
        String pattern = "pattern.v=dd/MM/yyyy HH:mm:ss.SSSSSSS";
        String time = "01/03/2024 16:00:01.6048053";
        assertThat(read(Reading.with(pattern), "timestamp", time).onlyFault()).contains("cdc.cut-fractions=true");
        assertThat(read(Reading.with(pattern, "cut-fractions=true"), "timestamp", time)
                        .clean())
                .containsExactly("INSERT[1, 2024-03-01T16:00:01.604805Z]");
    }

    @Test
    void aZoneAppliesOnlyWhereItGivesOneInstant() {
        CdcParserBuilder berlin = Reading.plain().timeZone(ZoneId.of("Europe/Berlin"));
        assertThat(read(berlin, "timestamp", "2024-07-01 12:00:00").clean())
                .containsExactly("INSERT[1, 2024-07-01T10:00:00Z]");
        assertThat(read(berlin, "timestamp", "2024-10-27 02:30:00").onlyFault()).contains("occurs twice");
        assertThat(read(berlin, "timestamp", "2024-03-31 02:30:00").onlyFault()).contains("does not exist");
    }

    @Test
    void patternsReadTheRest() {
        assertThat(read(Reading.plain().pattern("v", "dd/MM/yyyy"), "date", "01/02/2024")
                        .clean())
                .containsExactly("INSERT[1, 2024-02-01]");
        assertThat(read(Reading.plain().pattern("v", "dd/MM/yyyy"), "date", "30/02/2024")
                        .onlyFault())
                .contains("impossible");
        assertThat(read(Reading.plain().pattern("v", "yyyy-MM-dd:HH:mm:ss"), "timestamp", "2024-03-01:10:15:00")
                        .clean())
                .containsExactly("INSERT[1, 2024-03-01T10:15:00Z]");
        assertThat(read(Reading.plain().pattern("v", "yyyy-MM-dd hh:mm"), "timestamp", "2024-03-01 10:15")
                        .onlyFault())
                .contains("ambiguous time");
        assertThat(read(Reading.plain().pattern("v", "#,##0.00@de"), "decimal(9,2)", "1.234,5")
                        .clean())
                .containsExactly("INSERT[1, 1234.50]");
        assertThat(read(Reading.plain().pattern("v", "#,##0.00"), "double", "1,5")
                        .onlyFault())
                .contains("does not fit");
        assertThat(read(Reading.plain().hexBinary(true), "binary", "00fF")
                        .changes()
                        .get(0)
                        .row()
                        .getBytes(1))
                .containsExactly(0, -1);
    }
}
