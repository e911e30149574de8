package dev.sluice.bench;

import static java.util.stream.Collectors.joining;

import dev.sluice.cli.job.CdcToKuduProgram;
import dev.sluice.core.TableSchema;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.types.Row;
import org.apache.kudu.client.KuduException;

/** {@code cdc-to-kudu}, or {@code String.split} feeding the official connector. */
final class CdcTrial extends JobTrial {
    private final SinkData data;

    private CdcTrial(Trial trial) {
        super(trial);
        data = new SinkData(trial.seed(), 8, trial.flag("skewed"));
    }

    public static void main(String[] arguments) {
        Trial.run(arguments, trial -> new CdcTrial(trial).measure());
    }

    @Override
    TableSchema schema(String table) {
        return data.schema(table);
    }

    @Override
    String line(long number) {
        return IntStream.range(0, data.columns())
                .mapToObj(i -> String.valueOf(data.cell(number, i)))
                .collect(joining("|", "U|", ""));
    }

    @Override
    StreamExecutionEnvironment job(TableSchema table) {
        if (isOurs()) {
            return example(new CdcToKuduProgram(), table);
        }
        StreamExecutionEnvironment env = peerEnvironment();
        KafkaSource<String> source = KafkaSource.<String>builder()
                .setBootstrapServers(kafka.servers())
                .setTopics(table.table())
                .setGroupId(table.table())
                .setBounded(OffsetsInitializer.latest())
                .setValueOnlyDeserializer(new SimpleStringSchema())
                .build();
        env.fromSource(source, WatermarkStrategy.noWatermarks(), "Kafka")
                .map(CdcTrial::split, data.rowType())
                .sinkTo(
                        trial.contender().equals("row-flush")
                                ? OfficialSink.flushingEveryRow(kudu.masters(), table)
                                : OfficialSink.tuned(kudu.masters(), table));
        return env;
    }

    private static Row split(String line) {
        String[] fields = line.split("\\|", -1);
        return Row.of(
                Long.parseLong(fields[1]),
                Long.parseLong(fields[2]),
                fields[3],
                Integer.parseInt(fields[4]),
                Double.parseDouble(fields[5]),
                fields[6],
                Long.parseLong(fields[7]),
                Boolean.parseBoolean(fields[8]));
    }

    @Override
    long wrongRows(String table, int lines) throws KuduException {
        return data.wrongRows(kudu.client(), table, lines, isOurs() ? data.columns() : 2);
    }
}
