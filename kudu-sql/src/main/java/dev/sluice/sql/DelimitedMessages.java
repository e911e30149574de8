package dev.sluice.sql;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.core.Change;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The format {@code delimited-cdc} for Kafka and other sources of messages. Flink finds it as a service. */
@Internal
public final class DelimitedMessages extends DelimitedFormat.Factory implements DeserializationFormatFactory {
    private static final String ISOLATION_LEVEL = "properties.isolation.level";

    @Override
    public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
            DynamicTableFactory.Context table, ReadableConfig options) {
        DelimitedFormat format = new DelimitedFormat(table, options);
        Map<String, String> connector = table.getCatalogTable().getOptions();
        readOnlyCommitted(connector);
        // Kafka's source casts each row to GenericRowData when it has to add metadata or the fields of a key.
        boolean generic = connector.containsKey("key.format")
                || table.getCatalogTable().getResolvedSchema().getColumns().stream()
                        .anyMatch(org.apache.flink.table.catalog.Column.MetadataColumn.class::isInstance);
        return new DecodingFormat<>() {
            @Override
            public DeserializationSchema<RowData> createRuntimeDecoder(
                    DynamicTableSource.Context context, DataType physical) {
                RowType type = SqlTypes.rowType(physical);
                return new Rows(
                        format.parserOf(type).asDeserializationSchema(),
                        format.rowsOf(type, generic),
                        context.createTypeInformation(physical),
                        format.saysWhatTombstonesDo());
            }

            @Override
            public ChangelogMode getChangelogMode() {
                return format.mode();
            }
        };
    }

    /**
     * Makes a Kafka source read only committed records, unless the user has chosen. Kafka's default would apply the
     * changes of aborted transactions. Flink gives a format no way to configure its source, so this changes the table's
     * options, which the source reads only after it has created the format.
     */
    private static void readOnlyCommitted(Map<String, String> connector) {
        if (connector.getOrDefault(FactoryUtil.CONNECTOR.key(), "").endsWith("kafka")
                && !connector.containsKey(ISOLATION_LEVEL)) {
            try {
                connector.put(ISOLATION_LEVEL, "read_committed");
            } catch (UnsupportedOperationException e) {
                throw new ValidationException(
                        "Kafka would hand on the changes of aborted transactions; set '%s' = 'read_committed'"
                                .formatted(ISOLATION_LEVEL),
                        e);
            }
        }
    }

    private record Rows(
            DeserializationSchema<Change> changes,
            ChangeRows rows,
            TypeInformation<RowData> type,
            boolean acceptsTombstones)
            implements DeserializationSchema<RowData> {
        @Override
        public void open(InitializationContext context) throws Exception {
            changes.open(context);
        }

        @Override
        public void deserialize(byte @Nullable [] message, Collector<RowData> out) throws IOException {
            checkState(
                    message != null || acceptsTombstones,
                    "The topic has a tombstone, which on a compacted topic may be all that is left of a delete. Set '%s.%s' = 'skip' if every delete also has a line that the job reads; to delete by the message's key, use the job cdc-to-kudu or the parser from Java",
                    DelimitedFormat.IDENTIFIER,
                    DelimitedFormat.TOMBSTONES);
            changes.deserialize(message, new Collector<>() {
                @Override
                public void collect(Change change) {
                    out.collect(rows.toRow(change));
                }

                @Override
                public void close() {}
            });
        }

        @Override
        public RowData deserialize(byte[] message) throws IOException {
            return rows.toRow(changes.deserialize(message));
        }

        @Override
        public boolean isEndOfStream(RowData next) {
            return false;
        }

        @Override
        public TypeInformation<RowData> getProducedType() {
            return type;
        }
    }
}
