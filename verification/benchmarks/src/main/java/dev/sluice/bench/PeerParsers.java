package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import dev.sluice.core.Column;
import dev.sluice.core.ColumnType;
import dev.sluice.core.TableSchema;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The other parsers, each set up at its best, followed by the conversions that the JDK offers. */
final class PeerParsers {
    private final ColumnType[] types;
    private final String delimiter;
    private final char quote;
    private final boolean oneLine;

    PeerParsers(TableSchema schema, String delimiter, boolean quoted, int lines) {
        types = schema.columns().stream().map(Column::type).toArray(ColumnType[]::new);
        this.delimiter = delimiter;
        quote = quoted ? '"' : '\0';
        oneLine = lines == 1;
    }

    BiConsumer<byte[], Consumer<Object>> named(String name) {
        return switch (name) {
            case "split" -> split();
            case "fastcsv" -> fastCsv();
            default -> univocity();
        };
    }

    /** One escaped character takes String.split's path without a regular expression. Longer delimiters need one, compiled once. */
    private BiConsumer<byte[], Consumer<Object>> split() {
        String escaped = "\\" + delimiter;
        Pattern pattern = Pattern.compile(delimiter, Pattern.LITERAL);
        return (message, out) -> {
            for (String line : new String(message, UTF_8).split("\n", -1)) {
                out.accept(convert(delimiter.length() == 1 ? line.split(escaped, -1) : pattern.split(line, -1)));
            }
        };
    }

    private BiConsumer<byte[], Consumer<Object>> fastCsv() {
        CsvReader.CsvReaderBuilder builder =
                CsvReader.builder().fieldSeparator(delimiter).quoteCharacter(quote);
        StringArrayHandler handler = StringArrayHandler.of();
        return (message, out) ->
                builder.build(handler, new String(message, UTF_8)).forEach(fields -> out.accept(convert(fields)));
    }

    private BiConsumer<byte[], Consumer<Object>> univocity() {
        CsvParserSettings settings = new CsvParserSettings();
        settings.getFormat().setDelimiter(delimiter);
        settings.getFormat().setQuote(quote);
        settings.getFormat().setLineSeparator("\n");
        settings.setCommentProcessingEnabled(false);
        settings.trimValues(false);
        settings.setReadInputOnSeparateThread(false);
        settings.setInputBufferSize(16 << 10);
        CsvParser parser = new CsvParser(settings);
        return (message, out) -> {
            String text = new String(message, UTF_8);
            if (oneLine) {
                out.accept(convert(parser.parseLine(text)));
                return;
            }
            parser.beginParsing(new StringReader(text));
            for (String[] fields = parser.parseNext(); fields != null; fields = parser.parseNext()) {
                out.accept(convert(fields));
            }
        };
    }

    private Object[] convert(String[] fields) {
        checkArgument(
                fields.length == types.length + 1 && fields[0].length() == 1 && "IUD".contains(fields[0]),
                "A bad line");
        Object[] values = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            String field = fields[i + 1];
            values[i] = switch (types[i]) {
                case INT64 -> Long.parseLong(field);
                case INT32 -> Integer.parseInt(field);
                case DOUBLE -> Double.parseDouble(field);
                case DECIMAL -> new BigDecimal(field).setScale(2, RoundingMode.UNNECESSARY);
                case BOOL -> Boolean.parseBoolean(field);
                default -> field;
            };
        }
        return values;
    }
}
