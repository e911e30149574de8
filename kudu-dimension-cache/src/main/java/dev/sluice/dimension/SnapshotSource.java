package dev.sluice.dimension;

import dev.sluice.core.internal.SingleReaderSource;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;

/** The one reader of a broadcast dimension, as a Flink source. */
final class SnapshotSource extends SingleReaderSource<byte[]> {
    private static final long serialVersionUID = 1L;

    private final Definition definition;

    SnapshotSource(Definition definition) {
        this.definition = definition;
    }

    @Override
    public SourceReader<byte[], Bookmark> createReader(SourceReaderContext context) {
        return new SnapshotReader(definition, context.metricGroup());
    }
}
