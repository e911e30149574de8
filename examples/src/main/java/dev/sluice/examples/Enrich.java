package dev.sluice.examples;

import dev.sluice.cdc.CdcParser;
import dev.sluice.core.Change;
import dev.sluice.core.Message;
import dev.sluice.core.Operation;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Parsers;
import dev.sluice.dimension.KuduDimension;
import dev.sluice.dimension.Placement;
import dev.sluice.examples.settings.Setting;
import dev.sluice.examples.settings.Settings;
import dev.sluice.examples.settings.WrongSetting;
import dev.sluice.kudu.KuduCluster;
import dev.sluice.sink.KuduSink;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Joins delimited events from Kafka to a Kudu table, and upserts the results into another. */
public final class Enrich implements Job {
    private static final Setting RESULT_TABLE =
            Setting.of("kudu.table", "user_events", "The result table, which gives the events' types.");
    private static final Setting EVENT_COLUMNS = Setting.of(
            "enrich.event-columns",
            "user_id,event_time,event_content",
            "The fields of an event, as columns of the result table.");
    private static final Setting DELIMITER =
            Setting.of("enrich.delimiter", ",", "The text between an event's fields, which may be quoted.");
    private static final Setting KEY = Setting.of("enrich.key", "user_id", "The event's columns to join on.");
    private static final Setting TABLE = Setting.of("enrich.table", "user_dim", "The dimension table.");
    private static final Setting TABLE_KEY =
            Setting.of("enrich.table-key", "The dimension's columns to join on; by default its primary key.");
    private static final Setting COLUMNS =
            Setting.of("enrich.columns", "user_name,user_level", "The dimension's columns to copy into the result.");
    private static final Setting UNKNOWN =
            Setting.of("enrich.unknown", "unknown", "What text columns get when no row matches; others get null.");
    private static final Setting PLACEMENT =
            Setting.of("enrich.placement", "shared", "Where the dimension is held: shared, broadcast or partitioned.");
    private static final Setting INTERVAL =
            Setting.of("enrich.refresh-interval", "10 min", "The time between refreshes of the dimension.");

    @Override
    public String name() {
        return "enrich";
    }

    @Override
    public List<Setting> ownSettings() {
        return Stream.of(
                        KafkaInput.SETTINGS,
                        KuduOutput.SETTINGS,
                        DeadLetters.SETTINGS,
                        List.of(
                                RESULT_TABLE,
                                EVENT_COLUMNS,
                                DELIMITER,
                                KEY,
                                TABLE,
                                TABLE_KEY,
                                COLUMNS,
                                UNKNOWN,
                                PLACEMENT,
                                INTERVAL))
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        DataStream<Message> messages = KafkaInput.read(env, this, settings);
        Placement placement = settings.get(PLACEMENT, Parsers.oneOf(Placement.class));
        if (placement == Placement.BROADCAST && settings.get(KafkaInput.STOP_AT_END, Parsers::flag)) {
            throw new WrongSetting(
                    "A broadcast dimension never ends, so kafka.stop-at-end cannot stop the job; use another placement");
        }
        KuduCluster kudu = KuduOutput.cluster(settings);
        List<String> copied = settings.get(COLUMNS, Parsers::list);
        KuduDimension dimension = KuduDimension.of(kudu, settings.get(TABLE))
                .columns(copied.toArray(String[]::new))
                .keyedBy(settings.find(TABLE_KEY, Parsers::array).orElse(new String[0]))
                .placement(placement)
                .refreshEvery(settings.get(INTERVAL, Parsers::duration))
                .uid("dimension")
                .build();

        TableSchema table = kudu.schemas().schemaOf(settings.get(RESULT_TABLE));
        DataStream<Change> events = DeadLetters.applyTo(
                        CdcParser.delimited(settings.get(DELIMITER, Parsers::typed)), settings)
                .quote('"')
                .fields("columns")
                .columns(settings.get(EVENT_COLUMNS, Parsers::array))
                .schema(table)
                .uid("event-parser")
                .build()
                .parse(messages);
        TableSchema event = SluiceTypes.schemasOf(events.getType()).get(0);
        int[] key = settings.get(KEY, Parsers::list).stream()
                .mapToInt(event::indexOf)
                .toArray();

        DataStream<Change> results = dimension
                .leftJoin(
                        events,
                        change -> keyOf(change.row(), key),
                        new Combine(table, event, copied, settings.get(UNKNOWN)))
                .uid("enrich");
        KuduOutput.write(results, KuduSink.forChanges(kudu), settings);
    }

    private static @Nullable Object keyOf(PackedRow event, int[] columns) {
        return columns.length == 1
                ? event.get(columns[0])
                : Arrays.stream(columns).mapToObj(event::get).toList();
    }

    /** Makes a row of the result table from an event and its dimension row. */
    private static final class Combine implements JoinFunction<Change, PackedRow, Change>, ResultTypeQueryable<Change> {
        private static final long serialVersionUID = 1L;

        private final TableSchema table;
        private final int[] eventColumns;
        private final int[] copiedColumns;
        private final String unknown;

        Combine(TableSchema table, TableSchema event, List<String> copied, String unknown) {
            this.table = table;
            this.unknown = unknown;
            eventColumns = event.names().stream().mapToInt(table::indexOf).toArray();
            copiedColumns = copied.stream().mapToInt(table::indexOf).toArray();
        }

        @Override
        public Change join(Change event, @Nullable PackedRow match) {
            RowBuilder row = new RowBuilder(table);
            for (int i = 0; i < eventColumns.length; i++) {
                row.copy(eventColumns[i], event.row(), i);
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
            return new Change(Operation.UPSERT, row.build(), event.origin());
        }

        @Override
        public TypeInformation<Change> getProducedType() {
            return SluiceTypes.changes(table);
        }
    }
}
