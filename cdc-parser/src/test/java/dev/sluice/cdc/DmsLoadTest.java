package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Origin;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.TableSchema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A full load is read with the settings of the change files beside it. In the tables here, a slash ends a line. */
class DmsLoadTest {
    private static Reading read(String file, String text, String... settings) throws IOException {
        CdcParserBuilder parser = Reading.with(CdcParser.dialect(Dialect.AWS_DMS), settings)
                .schemas(SchemaProvider.of(TableSchema.parse("item", "id:string:key,name:string")));
        Reading reading = new Reading(new ArrayList<>(), new ArrayList<>());
        (ParserInternals.linesNameTheirTable(parser) ? parser : parser.table("item"))
                .build()
                .newReader()
                .read(
                        new ByteArrayInputStream(text.replace('/', '\n').getBytes(UTF_8)),
                        Origin.of("dms/shop/item/" + file),
                        reading.changes()::add,
                        reading.bad()::add);
        return reading;
    }

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource(delimiter = '#', commentCharacter = '~', textBlock = """
            header=false#I,a/D,b
            header=false#I,I,a/I,D,b
            header=true#id,name/I,a/D,b
            header=true#Op,id,name/I,I,a/I,D,b
            skip-fields=1#2024,I,a/2024,D,b
            fields=op,columns,before-key#I,a,/D,b,
            fields=op,columns,before-key#I,I,a,/I,D,b,
            fields=op,table,schema,columns#I,a/D,b
            fields=op,table,schema,columns#I,I,a/I,D,b
            fields=op,table,schema,columns#I,item,shop,I,a/I,item,shop,D,b
            """)
    void aLoadMayLackTheFieldsThatOnlyChangesHave(String setting, String text) throws IOException {
        assertThat(read("LOAD00000001.csv", text, setting).clean()).containsExactly("INSERT[I, a]", "INSERT[D, b]");
    }

    @Test
    void otherFilesAndShortLinesGetNoSuchAllowance() throws IOException {
        assertThat(read("20240301-101500000.csv", "k,a").onlyFault()).contains("not one of the operations");
        assertThat(read("LOAD00000001.csv", "I,k,a/I,j").onlyFault()).contains("line 2");
        assertThat(read("LOAD00000001.csv", "k,a/I,j,b").onlyFault()).contains("line 2");
    }
}
