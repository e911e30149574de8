package dev.sluice.sql;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.core.Change;
import java.io.IOException;
import java.io.Reader;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.connector.file.src.enumerate.NonSplittingRecursiveEnumerator;
import org.apache.flink.connector.file.src.reader.BulkFormat;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.connector.file.table.factories.BulkReaderFormatFactory;
import org.apache.flink.connector.file.table.format.BulkDecodingFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The format {@code delimited-cdc} for files, each of which is read whole and in order. Without it, Flink would split
 * files at any line break. Flink finds it as a service.
 */
@Internal
public final class DelimitedFiles extends DelimitedFormat.Factory implements BulkReaderFormatFactory {
    @Override
    public BulkDecodingFormat<RowData> createDecodingFormat(DynamicTableFactory.Context table, ReadableConfig options) {
        DelimitedFormat format = new DelimitedFormat(table, options);
        Configuration connector = Configuration.fromMap(table.getCatalogTable().getOptions());
        if (format.dependsOnOrder()
                && "filesystem".equals(connector.get(FactoryUtil.CONNECTOR))
                && mayReadSeveralFiles(connector)) {
            PlanChecks.refuseNewJob(
                    table.getConfiguration(),
                    "The connector filesystem reads the files of '%s' in no set order, so older changes could win; use 'connector' = '%s'"
                            .formatted(connector.get(CdcFilesFactory.PATH), CdcFilesFactory.IDENTIFIER));
        }
        return new Decoding(format);
    }

    private static boolean mayReadSeveralFiles(Configuration connector) {
        try {
            return connector.contains(CdcFilesFactory.MONITOR_INTERVAL)
                    || new NonSplittingRecursiveEnumerator()
                                    .enumerateSplits(new Path[] {new Path(connector.get(CdcFilesFactory.PATH))}, 1)
                                    .size()
                            > 1;
        } catch (IOException e) {
            throw new ValidationException(
                    "Cannot list '%s': %s".formatted(connector.get(CdcFilesFactory.PATH), e.getMessage()), e);
        }
    }

    record Decoding(DelimitedFormat format) implements BulkDecodingFormat<RowData> {
        @Override
        public BulkFormat<RowData, FileSourceSplit> createRuntimeDecoder(
                DynamicTableSource.Context context, DataType physical) {
            RowType type = SqlTypes.rowType(physical);
            return CdcFiles.naming(new Rows(
                    CdcFiles.format(format.parserOf(type)),
                    format.rowsOf(type, false),
                    context.createTypeInformation(physical)));
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return format.mode();
        }
    }

    private static final class Rows extends SimpleStreamFormat<RowData> {
        private static final long serialVersionUID = 1L;

        private final SimpleStreamFormat<Change> changes;
        private final ChangeRows rows;
        private final TypeInformation<RowData> type;

        Rows(SimpleStreamFormat<Change> changes, ChangeRows rows, TypeInformation<RowData> type) {
            this.changes = changes;
            this.rows = rows;
            this.type = type;
        }

        @Override
        public Reader<RowData> createReader(Configuration config, FSDataInputStream stream) throws IOException {
            Reader<Change> reader = changes.createReader(config, stream);
            return new Reader<>() {
                @Override
                public @Nullable RowData read() throws IOException {
                    Change change = reader.read();
                    return change == null ? null : rows.toRow(change);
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
