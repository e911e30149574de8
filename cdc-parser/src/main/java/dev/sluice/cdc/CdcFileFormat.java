package dev.sluice.cdc;

import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.jspecify.annotations.Nullable;

/** The parser for files. A file is never split, since its lines are in order; a restore reads it again up to its place. */
final class CdcFileFormat extends SimpleStreamFormat<Change> {
    private static final long serialVersionUID = 1L;

    private final CdcParser parser;

    CdcFileFormat(CdcParser parser) {
        this.parser = parser;
    }

    @Override
    public Reader<Change> createReader(Configuration config, org.apache.flink.core.fs.FSDataInputStream stream)
            throws IOException {
        StreamParts parts = new StreamParts(
                stream,
                Origin.of(config.getString(CdcFiles.CURRENT_FILE, "")),
                parser.newReader(),
                parser.syntax.maxLineBytes());
        DeadLetterQueue deadLetters = parser.badLines.open(new UnregisteredMetricsGroup());
        Queue<Change> ready = new ArrayDeque<>();
        return new Reader<>() {
            @Override
            public @Nullable Change read() throws IOException {
                while (ready.isEmpty() && !parts.ended()) {
                    parts.readNext(ready::add, deadLetters);
                    deadLetters.flush();
                }
                return ready.poll();
            }

            @Override
            public void close() throws IOException {
                try (stream) {
                    deadLetters.close();
                }
            }
        };
    }

    @Override
    public TypeInformation<Change> getProducedType() {
        return parser.producedType();
    }
}
