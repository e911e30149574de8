package dev.sluice.examples;

import static org.apache.flink.configuration.ConfigOptions.key;

import dev.sluice.cdc.CdcOptions;
import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.KafkaMessages;
import dev.sluice.cdc.TombstonePolicy;
import dev.sluice.core.Change;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.core.options.DeadLetterOptions;
import dev.sluice.core.options.Options;
import dev.sluice.core.options.RenamedOptions;
import dev.sluice.core.options.SettingsFile;
import dev.sluice.dimension.DimensionOptions;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.dimension.KuduDimensionBuilder;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.sink.KuduSink;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Joins delimited events from Kafka to a Kudu table, and upserts the results into another. */
public final class Enrich {
    public static final ConfigOption<String> RESULT_TABLE = key("kudu.table")
            .stringType()
            .defaultValue("user_events")
            .withDescription("The result table, which gives the events' types.");
    public static final ConfigOption<String> EVENT_COLUMNS = key("enrich.event-columns")
            .stringType()
            .defaultValue("user_id,event_time,event_content")
            .withDescription("The fields of an event, as columns of the result table.");
    public static final ConfigOption<String> DELIMITER = key("enrich.delimiter")
            .stringType()
            .defaultValue(",")
            .withDescription("The text between an event's fields, which may be quoted.");
    public static final ConfigOption<String> KEY =
            key("enrich.key").stringType().defaultValue("user_id").withDescription("The event's columns to join on.");
    public static final ConfigOption<String> TABLE =
            key("enrich.table").stringType().defaultValue("user_dim").withDescription("The dimension table.");
    public static final ConfigOption<String> COLUMNS = key("enrich.columns")
            .stringType()
            .defaultValue("user_name,user_level")
            .withDescription("The dimension's columns to copy into the result.");
    public static final ConfigOption<String> UNKNOWN = key("enrich.unknown")
            .stringType()
            .defaultValue("unknown")
            .withDescription("What text columns get when no row matches; others get null.");

    /** The dimension's options, as {@code enrich.refresh-interval} and so on. */
    public static final RenamedOptions DIMENSION = RenamedOptions.of(
            Stream.concat(DimensionOptions.FOR_JOINING.stream(), DimensionOptions.FOR_LOADING.stream())
                    .toList(),
            "dimension.",
            "enrich.");

    private Enrich() {}

    /** Runs the job with the settings in the properties file that the argument names. */
    public static void main(String[] arguments) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.enableCheckpointing(10_000);
        define(env, SettingsFile.read(Path.of(arguments[0])));
        env.execute("enrich");
    }

    public static void define(StreamExecutionEnvironment env, ReadableConfig settings) {
        DataStream<Change> events = parser(settings)
                .build()
                .parse(KafkaMessages.from(settings).read(env).uid("kafka-source"));
        join(events, settings)
                .sinkTo(KuduSink.forChanges(KuduCluster.from(settings))
                        .configure(settings)
                        .build())
                .name("Kudu")
                .uid("kudu-sink");
    }

    public static CdcParserBuilder parser(ReadableConfig settings) {
        return CdcParser.from(new Configuration().set(CdcOptions.DELIMITER, settings.get(DELIMITER)))
                .quote('"')
                .fields("columns")
                .columns(Options.list(settings, EVENT_COLUMNS).toArray(String[]::new))
                // An event is never deleted, so a tombstone means nothing.
                .tombstones(TombstonePolicy.SKIP)
                .configure(settings)
                .schemas(KuduCluster.from(settings).schemas())
                .table(settings.get(RESULT_TABLE))
                .uid("event-parser");
    }

    /** Returns a row of the result table for each event and each of its dimension rows. */
    public static DataStream<Change> join(DataStream<Change> events, ReadableConfig settings) {
        KuduCluster kudu = KuduCluster.from(settings);
        List<String> copied = Options.list(settings, COLUMNS);
        KuduDimensionBuilder dimension = KuduDimension.of(kudu, settings.get(TABLE))
                .columns(copied.toArray(String[]::new))
                .configure(DIMENSION.forBuilder(settings))
                .uid("dimension");
        DeadLetterOptions.apply(settings, dimension::deadLetters);
        TableSchema table = kudu.schemas().schemaOf(settings.get(RESULT_TABLE));
        List<String> key = List.copyOf(Options.list(settings, KEY));
        // This refuses a key column that the events lack.
        key.forEach(SluiceTypes.schemasOf(events).get(0)::indexOf);
        return dimension
                .build()
                .leftJoin(events, event -> keyOf(event.row(), key), new Combine(table, copied, settings.get(UNKNOWN)))
                .uid("enrich");
    }

    private static @Nullable Object keyOf(PackedRow event, List<String> columns) {
        return columns.size() == 1
                ? event.get(columns.get(0))
                : columns.stream().map(event::get).toList();
    }

    /** Makes a row of the result table from an event and its dimension row. */
    private static final class Combine implements JoinFunction<Change, PackedRow, Change>, ResultTypeQueryable<Change> {
        private static final long serialVersionUID = 1L;

        private final TableSchema table;

        private final int[] copiedColumns;
        private final String unknown;

        Combine(TableSchema table, List<String> copied, String unknown) {
            this.table = table;
            this.unknown = unknown;

            copiedColumns = copied.stream().mapToInt(table::indexOf).toArray();
        }

        @Override
        public Change join(Change event, @Nullable PackedRow match) {
            RowBuilder row = new RowBuilder(table);
            TableSchema fields = event.row().schema();
            for (int i = 0; i < fields.size(); i++) {
                row.copy(table.indexOf(fields.column(i).name()), event.row(), i);
            }
            for (int i = 0; i < copiedColumns.length; i++) {
                if (match != null) {
                    row.copy(copiedColumns[i], match, i);
                } else {
                    row.set(
                            copiedColumns[i],
                            table.column(copiedColumns[i]).type().isText() ? unknown : null);
                }
            }
            return event.withRow(row.build()).withOperation(Operation.UPSERT);
        }

        @Override
        public TypeInformation<Change> getProducedType() {
            return SluiceTypes.changes(table);
        }
    }
}
