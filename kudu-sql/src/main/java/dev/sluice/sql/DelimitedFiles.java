package dev.sluice.sql;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.core.Change;
import java.io.IOException;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.table.factories.BulkReaderFormatFactory;
import org.apache.flink.connector.file.table.format.BulkDecodingFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The format {@code delimited-cdc} for files, each of which is read whole and in order. Flink finds it as a service, and
 * would otherwise cut files at any line break.
 */
@Internal
public final class DelimitedFiles extends DelimitedFormat.Factory implements BulkReaderFormatFactory {
    @Override
    public BulkDecodingFormat<RowData> createDecodingFormat(DynamicTableFactory.Context table, ReadableConfig options) {
        DelimitedFormat format = DelimitedFormat.of(table, options);
        return new BulkDecodingFormat<>() {
            @Override
            public BulkFormat<RowData, FileSourceSplit> createRuntimeDecoder(
                    DynamicTableSource.Context context, DataType physical) {
                return CdcFiles.naming(new Rows(
                        CdcFiles.format(format.parser()),
                        format.viewerOf(physical),
                        context.createTypeInformation(physical)));
            }

            @Override
            public ChangelogMode getChangelogMode() {
                return format.mode();
            }
        };
    }

    private static final class Rows extends SimpleStreamFormat<RowData> {
        private static final long serialVersionUID = 1L;

        private final SimpleStreamFormat<Change> changes;
        private final PackedRowData.Viewer viewer;
        private final TypeInformation<RowData> type;

        Rows(SimpleStreamFormat<Change> changes, PackedRowData.Viewer viewer, TypeInformation<RowData> type) {
            this.changes = changes;
            this.viewer = viewer;
            this.type = type;
        }

        @Override
        public Reader<RowData> createReader(Configuration config, FSDataInputStream stream) throws IOException {
            Reader<Change> reader = changes.createReader(config, stream);
            return new Reader<>() {
                @Override
                public @Nullable RowData read() throws IOException {
                    Change change = reader.read();
                    return change == null ? null : DelimitedFormat.toRow(change, viewer);
                }

                @Override
                public void close() throws IOException {
                    reader.close();
                }
            };
        }

        @Override
        public TypeInformation<RowData> getProducedType() {
            return type;
        }
    }
}
