package dev.sluice.examples;

import dev.sluice.cdc.CdcParser;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.examples.settings.Parsers;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.sink.KuduSink;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Applies delimited changes from Kafka to Kudu. */
public final class CdcToKudu implements Job {
    private static final Setting TABLE =
            Setting.of("kudu.table", "The Kudu table, which gives the columns' order and types and the primary key.");
    private static final Setting DELIMITER = Setting.of("cdc.delimiter", "|", "The literal text between fields.");

    @Override
    public String name() {
        return "cdc-to-kudu";
    }

    @Override
    public List<Setting> ownSettings() {
        return Stream.of(KafkaInput.SETTINGS, KuduOutput.SETTINGS, List.of(TABLE, DELIMITER))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        write(read(env, settings), settings);
    }

    DataStream<Change> read(StreamExecutionEnvironment env, Settings settings) {
        DataStream<Message> messages = KafkaInput.read(env, this, settings);
        return CdcParser.delimited(settings.get(DELIMITER, Parsers::typed))
                .table(settings.get(TABLE))
                .schemas(KuduOutput.cluster(settings).schemas())
                .uid("cdc-parser")
                .build()
                .parse(messages);
    }

    void write(DataStream<Change> changes, Settings settings) {
        KuduOutput.write(changes, KuduSink.forChanges(KuduOutput.cluster(settings)), settings);
    }
}
