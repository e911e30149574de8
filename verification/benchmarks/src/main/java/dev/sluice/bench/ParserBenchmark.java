package dev.sluice.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.core.Change;
import dev.sluice.core.ColumnType;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.TableSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** One message, from bytes to typed and validated values. Each contender's values are checked before it is timed. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class ParserBenchmark {
    private static final int LINES_IN_ALL = 2000;
    private static final List<String> TYPES =
            List.of("int64", "string", "string", "int32", "double", "decimal(12,2)", "bool", "string");

    @Param("9")
    public int fields;

    @Param("ascii")
    public String text;

    @Param("|")
    public String delimiter;

    @Param("1")
    public int lines;

    @Param("false")
    public boolean quoted;

    @Param("sluice")
    public String contender;

    @Param("1")
    public long seed;

    private BiConsumer<byte[], Consumer<Object>> parser;
    private byte[][] messages;
    private int next;

    @Setup
    public void prepare() {
        TableSchema schema = TableSchema.parse(
                "t",
                IntStream.range(0, fields - 1)
                        .mapToObj(i -> "c" + i + ":" + TYPES.get(i % TYPES.size()) + (i == 0 ? ":key" : ""))
                        .collect(joining(",")));
        Random random = new Random(seed);
        List<List<Object>> rows = Stream.generate(() -> schema.columns().stream()
                        .map(column -> value(column.type(), random))
                        .toList())
                .limit(LINES_IN_ALL)
                .toList();
        messages = Lists.partition(rows, lines).stream()
                .map(message ->
                        message.stream().map(this::line).collect(joining("\n")).getBytes(UTF_8))
                .toArray(byte[][]::new);
        parser = contender.startsWith("sluice")
                ? sluice(schema)
                : new PeerParsers(schema, delimiter, quoted, lines).named(contender);

        List<List<?>> parsed = new ArrayList<>();
        for (byte[] message : messages) {
            parser.accept(message, result -> {
                if (result instanceof Change change) {
                    parsed.add(IntStream.range(0, schema.size())
                            .mapToObj(change.row()::get)
                            .toList());
                } else if (result instanceof Object[] values) {
                    parsed.add(List.of(values));
                }
            });
        }
        checkState(parsed.equals(rows), "%s read other values than were written", contender);
    }

    @Benchmark
    public void parse(Blackhole results) {
        parser.accept(messages[next], results::consume);
        next = next + 1 == messages.length ? 0 : next + 1;
    }

    private BiConsumer<byte[], Consumer<Object>> sluice(TableSchema schema) {
        CdcParserBuilder builder = CdcParser.delimited(delimiter).schema(schema);
        ChangeReader reader = (quoted ? builder.quote('"') : builder).build().newReader();
        int[] materialised = IntStream.range(0, schema.size())
                .filter(i ->
                        contender.endsWith("strings") && schema.column(i).type().isText())
                .toArray();
        return (message, out) -> reader.read(
                new Message(message, Origin.UNKNOWN),
                change -> {
                    out.accept(change);
                    for (int column : materialised) {
                        out.accept(change.row().getString(column));
                    }
                },
                letter -> {
                    throw new IllegalStateException(letter.toString());
                });
    }

    private Object value(ColumnType type, Random random) {
        return switch (type) {
            case INT64 -> random.nextLong(10_000_000_000L);
            case INT32 -> random.nextInt(100_000);
            case DOUBLE -> random.nextInt(1_000_000) / 1000.0;
            case DECIMAL -> BigDecimal.valueOf(random.nextInt(10_000_000), 2);
            case BOOL -> random.nextBoolean();
            default ->
                (text.equals("ascii")
                                        ? random.ints(random.nextInt(4, 24), 'a', 'z')
                                        : random.ints(random.nextInt(2, 10), 0x4E00, 0x9FA5))
                                .mapToObj(Character::toString)
                                .collect(joining())
                        + (quoted && random.nextInt(10) == 0 ? random.nextBoolean() ? delimiter : "\"x" : "");
        };
    }

    private String line(List<Object> row) {
        return "U" + delimiter
                + row.stream()
                        .map(value -> quoted && value instanceof String cell
                                ? '"' + cell.replace("\"", "\"\"") + '"'
                                : value.toString())
                        .collect(joining(delimiter));
    }
}
