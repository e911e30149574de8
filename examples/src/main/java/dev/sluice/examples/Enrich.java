package dev.sluice.examples;

import dev.sluice.cdc.CdcParser;
import dev.sluice.cdc.CdcParserBuilder;
import dev.sluice.cdc.TombstonePolicy;
import dev.sluice.core.Change;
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
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** Joins delimited events from Kafka to a Kudu table, and upserts the results into another. */
public final class Enrich implements KuduJob {
    private static final Setting<String> RESULT_TABLE =
            Setting.of("kudu.table", "user_events", "The result table, which gives the events' types.");
    private static final Setting<List<String>> EVENT_COLUMNS = Setting.of(
                    "enrich.event-columns",
                    "user_id,event_time,event_content",
                    "The fields of an event, as columns of the result table.")
            .as(Parsers::list);
    private static final Setting<String> DELIMITER = Setting.of(
                    "enrich.delimiter", ",", "The text between an event's fields, which may be quoted.")
            .as(Parsers::typed);
    private static final Setting<List<String>> KEY = Setting.of(
                    "enrich.key", "user_id", "The event's columns to join on.")
            .as(Parsers::list);
    private static final Setting<String> TABLE = Setting.of("enrich.table", "user_dim", "The dimension table.");
    private static final Setting<List<String>> TABLE_KEY = Setting.of(
                    "enrich.table-key", "The dimension's columns to join on; by default its primary key.")
            .as(Parsers::list);
    private static final Setting<List<String>> COLUMNS = Setting.of(
                    "enrich.columns", "user_name,user_level", "The dimension's columns to copy into the result.")
            .as(Parsers::list);
    private static final Setting<String> UNKNOWN =
            Setting.of("enrich.unknown", "unknown", "What text columns get when no row matches; others get null.");
    private static final Setting<Placement> PLACEMENT = Setting.of(
                    "enrich.placement", "shared", "Where the dimension is held: shared, broadcast or partitioned.")
            .as(Parsers.oneOf(Placement.class));
    private static final Setting<Duration> INTERVAL = Setting.of(
                    "enrich.refresh-interval", "10 min", "The time between refreshes of the dimension.")
            .as(Parsers::duration);

    @Override
    public String name() {
        return "enrich";
    }

    @Override
    public List<Setting<?>> ownSettings() {
        return Setting.concat(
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
                        INTERVAL));
    }

    @Override
    public void check(Checkup checkup) {
        KafkaInput.check(checkup);
        DeadLetters.check(checkup);
        Optional<TableSchema> results = KuduOutput.check(checkup, RESULT_TABLE);
        List.of(EVENT_COLUMNS, KEY, COLUMNS).forEach(names -> checkup.columns(results, names));
        Optional<TableSchema> dimension = checkup.value(TABLE).flatMap(checkup::table);
        List.of(TABLE_KEY, COLUMNS).forEach(names -> checkup.columns(dimension, names));
        checkup.mode(PLACEMENT);
        checkup.verify(() -> {
            if (checkup.settings.get(PLACEMENT) == Placement.BROADCAST
                    && checkup.settings.get(KafkaInput.STOP_AT_END)) {
                throw new WrongSetting(
                        "A broadcast dimension never ends, so kafka.stop-at-end cannot stop the job; use another placement");
            }
        });
    }

    @Override
    public List<String> outputs(Settings settings) {
        return List.of(settings.get(RESULT_TABLE), KuduOutput.clusterId(settings));
    }

    @Override
    public void define(StreamExecutionEnvironment env, Settings settings) {
        DataStream<Change> events =
                DeadLetters.applyTo(parser(settings), settings).build().parse(KafkaInput.read(env, this, settings));
        KuduOutput.write(process(events, settings), KuduSink.forChanges(KuduOutput.cluster(settings)), settings);
    }

    @Override
    public CdcParserBuilder parser(Settings settings) {
        return CdcParser.delimited(settings.get(DELIMITER))
                .quote('"')
                .fields("columns")
                // An event is never deleted, so a tombstone stands for nothing.
                .tombstones(TombstonePolicy.SKIP)
                .columns(settings.get(EVENT_COLUMNS).toArray(String[]::new))
                .schemas(KuduOutput.cluster(settings).schemas())
                .table(settings.get(RESULT_TABLE))
                .uid("event-parser");
    }

    @Override
    public boolean processes() {
        return true;
    }

    @Override
    public DataStream<Change> process(DataStream<Change> events, Settings settings) {
        KuduCluster kudu = KuduOutput.cluster(settings);
        List<String> copied = settings.get(COLUMNS);
        KuduDimension dimension = KuduDimension.of(kudu, settings.get(TABLE))
                .columns(copied.toArray(String[]::new))
                .keyedBy(settings.find(TABLE_KEY)
                        .map(names -> names.toArray(String[]::new))
                        .orElse(new String[0]))
                .placement(settings.get(PLACEMENT))
                .refreshEvery(settings.get(INTERVAL))
                .uid("dimension")
                .build();

        TableSchema table = kudu.schemas().schemaOf(settings.get(RESULT_TABLE));

        TableSchema event = SluiceTypes.schemasOf(events.getType()).get(0);
        int[] key = settings.get(KEY).stream().mapToInt(event::indexOf).toArray();

        return dimension
                .leftJoin(
                        events,
                        change -> keyOf(change.row(), key),
                        new Combine(table, event, copied, settings.get(UNKNOWN)))
                .uid("enrich");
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
