package dev.sluice.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.TableSchema;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;

/** What a parser made of some input. */
record Reading(List<Change> changes, List<DeadLetter> bad) {
    static Reading of(CdcParserBuilder parser, String columns, String text) {
        return of(parser.schema(TableSchema.parse("t", columns)).build(), text.getBytes(UTF_8));
    }

    static Reading of(CdcParser parser, byte[] bytes) {
        return of(parser.newReader(), bytes);
    }

    static Reading of(ChangeReader reader, byte[] bytes) {
        Reading reading = new Reading(new ArrayList<>(), new ArrayList<>());
        reader.read(new Message(bytes, Origin.of("in")), reading.changes::add, reading.bad::add);
        return reading;
    }

    static Reading ofStream(CdcParser parser, byte[] bytes) throws IOException {
        Reading reading = new Reading(new ArrayList<>(), new ArrayList<>());
        parser.newReader()
                .read(new ByteArrayInputStream(bytes), Origin.of("in"), reading.changes::add, reading.bad::add);
        return reading;
    }

    static CdcParserBuilder plain() {
        return CdcParser.dialect(Dialect.PLAIN);
    }

    /** Applies settings given as {@code name=value}, as a job or SQL gives them. */
    static CdcParserBuilder with(CdcParserBuilder parser, String... settings) {
        for (String setting : settings) {
            String name = setting.substring(0, setting.indexOf('='));
            assertThat(CdcOptions.ALL).anyMatch(option -> ("cdc." + name + ".").startsWith(option.key() + "."));
            parser.configure(Configuration.fromMap(Map.of("cdc." + name, setting.substring(name.length() + 1))));
        }
        return parser;
    }

    static CdcParserBuilder with(String... settings) {
        return with(plain(), settings);
    }

    static List<String> shown(List<Change> changes) {
        return new Reading(changes, List.of()).shown();
    }

    static List<Object> cells(PackedRow row) {
        return IntStream.range(0, row.schema().size())
                .mapToObj(i -> row.isMissing(i) ? "?" : row.get(i))
                .toList();
    }

    /** Returns each change as {@code OPERATION[cells]}, with ? for a missing cell. */
    List<String> shown() {
        return changes.stream()
                .map(change -> change.operation() + cells(change.row()).toString())
                .toList();
    }

    List<String> clean() {
        assertThat(bad).isEmpty();
        return shown();
    }

    String onlyFault() {
        assertThat(bad).hasSize(1);
        return bad.get(0).toString();
    }
}
