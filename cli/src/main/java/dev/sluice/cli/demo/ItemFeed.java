package dev.sluice.cli.demo;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Joiner;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Generated changes to a table of items, and the rows that they must leave, worked out with a plain map. */
public final class ItemFeed {
    public static final String COLUMNS = "id:int64:key,name:string,price:decimal(9,2),updated:timestamp";
    public static final int PARTITIONS = 4;

    private static final List<String> NAMES = List.of("bolt", "nut", "washer", "écrou", "螺丝", "rivet");
    private static final Instant START = Instant.parse("2024-03-01T00:00:00Z");

    private final Random random;
    private final int keysPerPartition;
    private final Map<Long, List<Object>> table = new TreeMap<>();
    private long changes;

    public ItemFeed(long seed, int keys) {
        random = new Random(seed);
        keysPerPartition = keys / PARTITIONS;
    }

    /** Returns the next messages. As from a real source, each key stays in one partition. */
    public List<ProducerRecord<String, String>> messages(String topic, int count, int linesEach) {
        return IntStream.range(0, count)
                .mapToObj(i -> new ProducerRecord<String, String>(
                        topic,
                        i % PARTITIONS,
                        null,
                        Stream.generate(() -> nextLine(i % PARTITIONS))
                                .limit(linesEach)
                                .collect(joining("\n"))))
                .toList();
    }

    public Collection<List<Object>> expectedRows() {
        return table.values();
    }

    private String nextLine(int partition) {
        long id = ((long) Math.pow(keysPerPartition, random.nextDouble())) * PARTITIONS + partition;
        List<Object> row = List.of(
                id,
                NAMES.get(random.nextInt(NAMES.size())),
                BigDecimal.valueOf(random.nextInt(100_000), 2),
                START.plusMillis(changes++));
        String fields = Joiner.on('|').join(row);
        if (table.containsKey(id) && random.nextInt(10) == 0) {
            table.remove(id);
            return random.nextBoolean() ? "D|" + id : "d|" + fields;
        }
        return (table.put(id, row) == null ? "I|" : random.nextBoolean() ? "U|" : "u|") + fields;
    }
}
