package dev.sluice.cli.job;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.KafkaMessageOptions;
import dev.sluice.core.options.WrongSetting;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What a local run that reached the end of its input leaves for the next, since Flink keeps no state of a finished job.
 * It is stored as properties: {@code offset.PARTITION.TOPIC} for each of the group's offsets, and {@code columns}.
 */
public final class FinishedRun {
    private static final String OFFSET_PREFIX = "offset.";
    private static final String COLUMNS = "columns";

    private final Path file;
    private final Job job;
    private final Settings settings;
    private final Properties stored = new Properties();

    /** The table's columns as this run starts, if nothing else says which field is which. */
    private final Optional<String> columns;

    /** Reads what the last finished run with this state folder left. */
    public FinishedRun(Path stateFolder, Job job, Settings settings) throws IOException {
        file = stateFolder.resolveSibling(stateFolder.getFileName() + ".finished-v1");
        this.job = job;
        this.settings = settings;
        columns = job.impliedColumns(settings).map(names -> String.join(",", names));
        if (Files.exists(file)) {
            try (Reader text = Files.newBufferedReader(file)) {
                stored.load(text);
            }
        }
    }

    public Path file() {
        return file;
    }

    /**
     * Refuses a table whose columns have changed since the last run. Kudu adds a column last, wherever the source has
     * put it, so the feed's order may differ.
     */
    public void checkColumns() {
        String earlier = stored.getProperty(COLUMNS);
        if (earlier != null
                && columns.isPresent()
                && !earlier.equals(columns.get())
                && !settings.get(CdcOptions.ACCEPT_NEW_COLUMNS)) {
            throw new WrongSetting(
                    "The table had the columns %s when the job last ran, and now has %s; list the feed's columns in cdc.columns, or set cdc.accept-new-columns=true if the feed has changed in the same way"
                            .formatted(earlier, columns.get()));
        }
    }

    /**
     * Gives the group back the offsets that Kafka has dropped, and returns whether there were any. By default Kafka
     * keeps an idle group's offsets only as long as it keeps messages. The job would otherwise start afresh, without
     * noticing that it has missed some messages.
     */
    public boolean restoreOffsets() throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetAndMetadata> dropped = new HashMap<>();
        for (String name : stored.stringPropertyNames()) {
            if (name.startsWith(OFFSET_PREFIX)) {
                String[] parts = name.split("\\.", 3);
                dropped.put(
                        new TopicPartition(parts[2], Integer.parseInt(parts[1])),
                        new OffsetAndMetadata(Long.parseLong(requireNonNull(stored.getProperty(name)))));
            }
        }
        if (dropped.isEmpty()) {
            return false;
        }
        String group = ConsumerGroup.of(job, settings);
        try (Admin kafka = Admin.create(settings.kafkaClient())) {
            dropped.keySet().removeAll(offsetsOf(group, kafka).keySet());
            if (!dropped.isEmpty()) {
                kafka.alterConsumerGroupOffsets(group, dropped).all().get();
            }
        }
        return !dropped.isEmpty();
    }

    /** Notes that this run has reached the end. */
    public void save() throws IOException, ExecutionException, InterruptedException {
        // A resumed run has parsed with the columns in its state, so the stored ones are replaced only
        // if the user accepts new columns.
        if (columns.isPresent() && (!stored.containsKey(COLUMNS) || settings.get(CdcOptions.ACCEPT_NEW_COLUMNS))) {
            stored.setProperty(COLUMNS, columns.get());
        }
        if (settings.isGiven(KafkaMessageOptions.TOPIC)) {
            try (Admin kafka = Admin.create(settings.kafkaClient())) {
                offsetsOf(ConsumerGroup.of(job, settings), kafka)
                        .forEach((partition, committed) -> stored.setProperty(
                                OFFSET_PREFIX + partition.partition() + "." + partition.topic(),
                                Long.toString(committed.offset())));
            }
        }
        Path unfinished = file.resolveSibling(file.getFileName() + ".tmp");
        try (Writer text = Files.newBufferedWriter(unfinished)) {
            stored.store(text, null);
        }
        Files.move(unfinished, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /**
     * Returns the group's offsets in this job's topics. Other topics are left out, since another job may read them in
     * the same group.
     */
    private Map<TopicPartition, OffsetAndMetadata> offsetsOf(String group, Admin kafka)
            throws ExecutionException, InterruptedException {
        return Maps.filterEntries(
                kafka.listConsumerGroupOffsets(group)
                        .partitionsToOffsetAndMetadata()
                        .get(),
                offset -> offset.getValue() != null
                        && settings.list(KafkaMessageOptions.TOPIC)
                                .contains(offset.getKey().topic()));
    }
}
