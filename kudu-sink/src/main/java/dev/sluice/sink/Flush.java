package dev.sluice.sink;

import dev.sluice.core.Origin;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.annotation.PublicEvolving;

/**
 * One batch that has landed.
 *
 * @param changes the changes that went into it
 * @param rows the distinct keys that they folded into
 * @param bytes the size of those rows
 * @param time how long Kudu took, retries included
 * @param changesByTable how many of the changes each table got
 * @param lastOrigins the origin of the batch's last change from each Kafka partition or file. Other subtasks may still
 *     hold earlier changes from there.
 */
@PublicEvolving
public record Flush(
        long changes,
        long rows,
        long bytes,
        Duration time,
        Map<String, Long> changesByTable,
        List<Origin> lastOrigins) {}
