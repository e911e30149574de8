package dev.sluice.cli.job;

import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.core.Change;
import org.apache.flink.streaming.api.datastream.DataStream;

/** A job that parses lines and writes Kudu, and whose dead letters can therefore be replayed. */
public interface KuduJob extends Job {
    /** Returns the parser of the job's lines. */
    CdcParserBuilder parser(Settings settings);

    /** Returns what the job writes for parsed lines that are replayed. */
    default DataStream<Change> process(DataStream<Change> parsed, Settings settings) {
        return parsed;
    }

    /** Returns whether {@link #process} changes anything. */
    default boolean processes() {
        return false;
    }
}
