package dev.sluice.sql;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.cdc.CdcParser;
import dev.sluice.core.Change;
import java.time.Duration;
import java.util.Set;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.file.table.factories.BulkReaderFormatFactory;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The connector {@code cdc-files}, which reads a folder in order through {@link CdcFiles}. Flink finds it as a service.
 */
@Internal
public final class CdcFilesFactory implements DynamicTableSourceFactory {
    static final String IDENTIFIER = "cdc-files";
    static final ConfigOption<String> PATH = KuduOptions.text("path");
    static final ConfigOption<Duration> MONITOR_INTERVAL = KuduOptions.duration("source.monitor-interval");

    @Override
    public String factoryIdentifier() {
        return IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(PATH, FactoryUtil.FORMAT);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(MONITOR_INTERVAL);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, context);
        ReadableConfig options = helper.getOptions();
        if (!(helper.discoverDecodingFormat(BulkReaderFormatFactory.class, FactoryUtil.FORMAT)
                instanceof DelimitedFiles.Decoding decoding)) {
            throw new ValidationException("The connector %s cannot read '%s'; use 'format' = '%s'"
                    .formatted(IDENTIFIER, options.get(FactoryUtil.FORMAT), DelimitedFormat.IDENTIFIER));
        }
        helper.validate();
        return new Source(
                decoding.format(),
                SqlTypes.rowType(context.getPhysicalRowDataType()),
                options.get(PATH),
                options.get(MONITOR_INTERVAL));
    }

    private record Source(
            DelimitedFormat format,
            RowType type,
            String path,
            @Nullable Duration interval) implements ScanTableSource {
        @Override
        public ChangelogMode getChangelogMode() {
            return format.mode();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            CdcParser parser = format.parserOf(type);
            ChangeRows rows = format.rowsOf(type, false);
            TypeInformation<RowData> produced = context.createTypeInformation(type);
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(ProviderContext provider, StreamExecutionEnvironment env) {
                    DataStreamSource<Change> changes = interval == null
                            ? CdcFiles.read(env, parser, path)
                            : CdcFiles.watch(env, parser, path, interval);
                    provider.generateUid(IDENTIFIER).ifPresent(changes::uid);
                    SingleOutputStreamOperator<RowData> mapped =
                            changes.map(rows::toRow, produced).setParallelism(1);
                    provider.generateUid(IDENTIFIER + "-rows").ifPresent(mapped::uid);
                    return mapped;
                }

                @Override
                public boolean isBounded() {
                    return interval == null;
                }
            };
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "Files in " + path;
        }
    }
}
