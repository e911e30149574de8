package dev.sluice.cli;

import com.google.common.collect.ImmutableList;
import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.cdc.ParserInternals;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Column;
import dev.sluice.core.Origin;
import dev.sluice.core.TableSchema;
import dev.sluice.core.options.WrongSetting;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code sluice parse --columns=SPEC [--final] FILE}. */
@Command(
        name = "parse",
        description = "Shows how a sample is read, as one JSON object for each change. It needs no server.")
@SuppressWarnings("NullAway.Init") // Picocli sets the fields.
final class Parse extends SettingsCommand {
    @Option(
            names = "--columns",
            required = true,
            paramLabel = "SPEC",
            description = "The table, like id:int64:key,name:string,price:decimal(9,2),day:date,at:timestamp.")
    String columns;

    @Option(names = "--final", description = "Shows the rows that the changes leave, in key order.")
    boolean finalRows;

    @Parameters(paramLabel = "FILE", description = "The sample, or - for standard input.")
    Path file;

    @Spec
    CommandLine.Model.CommandSpec command;

    @Override
    public Integer call() throws IOException {
        CdcParser parser = parser();
        PrintWriter out =
                new PrintWriter(new BufferedWriter(command.commandLine().getOut()));
        FinalRows table = new FinalRows();
        try (ChangeReader reader = parser.newReader();
                InputStream in = open()) {
            reader.read(in, Origin.of(file.toString()), finalRows ? table::apply : out::println, letter -> {
                throw new BadInputException(letter.toString());
            });
            table.rows().forEach(out::println);
        } finally {
            out.flush();
        }
        return CommandLine.ExitCode.OK;
    }

    private CdcParser parser() {
        CdcParserBuilder parser =
                CdcParser.from(load(CdcOptions.ALL, null).valid().toConfiguration());
        try {
            ImmutableList<Column> declared =
                    ImmutableList.copyOf(TableSchema.parse("sample", columns).columns());
            parser.schemas(table -> TableSchema.of(table, declared));
            return (ParserInternals.linesNameTheirTable(parser) ? parser : parser.table("sample")).build();
        } catch (IllegalArgumentException e) {
            throw new WrongSetting(String.valueOf(e.getMessage()), e);
        }
    }

    private InputStream open() throws IOException {
        if (file.toString().equals("-")) {
            return System.in;
        }
        if (!Files.isReadable(file) || Files.isDirectory(file)) {
            throw new WrongSetting("Cannot read " + file + "; name a file");
        }
        return Files.newInputStream(file);
    }
}
