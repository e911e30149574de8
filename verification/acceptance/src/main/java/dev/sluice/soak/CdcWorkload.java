package dev.sluice.soak;

import dev.sluice.cli.demo.ItemFeed;
import dev.sluice.core.TableSchema;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.kudu.NewTable;
import dev.sluice.testkit.TestKafka;
import dev.sluice.testkit.TestKudu;
import java.util.List;
import java.util.Set;

/** Changes to skewed keys, with lines that the parser refuses and rows that the sink does. */
final class CdcWorkload extends Workload {
    /** An emulated Kudu manages only a few hundred writes a second to rows that are on disk and have a long history. */
    private static final int MESSAGES_PER_TICK = 4;

    private static final int KEYS = 20_000;

    private final TestKudu kudu;
    private final TableSchema table;
    private final ItemFeed feed;

    CdcWorkload(TestKafka kafka, TestKudu kudu, long seed) {
        super(kafka, "items", ItemFeed.PARTITIONS, seed);
        this.kudu = kudu;
        table = KuduCluster.at(kudu.masters()).createIfAbsent(NewTable.of(TableSchema.parse(topic, ItemFeed.COLUMNS)));
        feed = new ItemFeed(seed, KEYS);
    }

    @Override
    List<String> job() {
        return List.of("cdc-to-kudu", "--kudu.masters=" + kudu.masters(), "--kudu.table=" + topic);
    }

    @Override
    List<String> tables() {
        return List.of(topic);
    }

    @Override
    void tick() {
        feed.messages(topic, MESSAGES_PER_TICK, 10).forEach(this::send);
        maybeSendBad(mark -> "U|%d|%s|"
                .formatted(
                        4 + random.nextInt(20),
                        random.nextInt(4) == 0 ? mark + "x".repeat(70_000) + "|1" : mark + "|cheap"));
    }

    @Override
    void compare(Verdict verdict, List<String> letters, List<String> badLines) {
        verdict.compare("cdc-to-kudu rows", rows(kudu, topic, table.size()), feed.expectedRows());
        verdict.compare("cdc-to-kudu dead letters", Set.copyOf(letters), badLines);
    }
}
