package dev.sluice.sql;

import dev.sluice.core.Change;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.util.Collector;

/** The format {@code delimited-cdc} for Kafka and other sources of messages. Flink finds it as a service. */
@Internal
public final class DelimitedMessages extends DelimitedFormat.Factory implements DeserializationFormatFactory {
    @Override
    public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
            DynamicTableFactory.Context table, ReadableConfig options) {
        DelimitedFormat format = DelimitedFormat.of(table, options);
        return new DecodingFormat<>() {
            @Override
            public DeserializationSchema<RowData> createRuntimeDecoder(
                    DynamicTableSource.Context context, DataType physical) {
                return new Rows(
                        format.parser().asDeserializationSchema(),
                        format.viewerOf(physical),
                        context.createTypeInformation(physical));
            }

            @Override
            public ChangelogMode getChangelogMode() {
                return format.mode();
            }
        };
    }

    private record Rows(
            DeserializationSchema<Change> changes, PackedRowData.Viewer viewer, TypeInformation<RowData> type)
            implements DeserializationSchema<RowData> {
        @Override
        public void open(InitializationContext context) throws Exception {
            changes.open(context);
        }

        @Override
        public void deserialize(byte[] message, Collector<RowData> out) throws IOException {
            changes.deserialize(message, new Collector<>() {
                @Override
                public void collect(Change change) {
                    out.collect(DelimitedFormat.toRow(change, viewer));
                }

                @Override
                public void close() {}
            });
        }

        @Override
        public RowData deserialize(byte[] message) throws IOException {
            return DelimitedFormat.toRow(changes.deserialize(message), viewer);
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
