package dev.sluice.cdc;

import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Origin;
import dev.sluice.core.internal.BudgetKeeper;
import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.connector.file.src.reader.SimpleStreamFormat;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.jspecify.annotations.Nullable;

/**
 * Runs the parser in Flink's own file source. A file is never split, since its lines are in order; a restore rereads it
 * up to the stored position. A format is not told of checkpoints, so dead letters are made durable before the changes
 * that follow them are emitted.
 */
final class CdcFileFormat extends SimpleStreamFormat<Change> {
    private static final long serialVersionUID = 1L;

    /** What is carried over from one file to the next: the schemas that were read, and the rest of the error budget. */
    private record Carried(ChangeReader reader, BudgetKeeper budget) {}

    private final CdcParser parser;
    private transient @Nullable Carried idle;

    CdcFileFormat(CdcParser parser) {
        this.parser = parser;
    }

    @Override
    public Reader<Change> createReader(Configuration config, FSDataInputStream stream) {
        return new FileReader(config, stream, take());
    }

    private synchronized Carried take() {
        Carried taken =
                idle != null ? idle : new Carried(new ChangeReader(parser), new BudgetKeeper(parser.badLines.budget()));
        idle = null;
        return taken;
    }

    private synchronized void giveBack(Carried carried) {
        idle = carried;
    }

    @Override
    public TypeInformation<Change> getProducedType() {
        return parser.producedType();
    }

    private final class FileReader implements Reader<Change> {
        private final FSDataInputStream stream;
        private final Carried carried;
        private final StreamParts parts;
        private final Queue<Change> ready = new ArrayDeque<>();
        private long changesBeforeCheckpoint;
        private @Nullable DeadLetterQueue deadLetters;
        private boolean closed;

        FileReader(Configuration config, FSDataInputStream stream, Carried carried) {
            this.stream = stream;
            this.carried = carried;
            carried.reader().open(HookContext.withoutFlink());
            parts = new StreamParts(stream, Origin.of(config.getString(CdcFiles.CURRENT_FILE, "")), carried.reader());
            changesBeforeCheckpoint = Long.parseLong(config.getString(CdcFiles.RESTORED_CHANGES, "0"));
        }

        @Override
        public @Nullable Change read() throws IOException {
            while (ready.isEmpty() && !parts.ended()) {
                List<DeadLetter> letters = new ArrayList<>();
                parts.readNext(
                        change -> {
                            ready.add(change);
                            changesBeforeCheckpoint--;
                        },
                        letter -> {
                            if (changesBeforeCheckpoint <= 0) {
                                letters.add(letter);
                            }
                        });
                if (!letters.isEmpty()) {
                    keep(letters);
                }
            }
            return ready.poll();
        }

        private void keep(List<DeadLetter> letters) throws IOException {
            if (deadLetters == null) {
                deadLetters = parser.badLines.open(new UnregisteredMetricsGroup());
            }
            for (DeadLetter letter : letters) {
                deadLetters.accept(letter);
                carried.budget().spend(letter);
            }
            deadLetters.flush();
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            try (stream;
                    DeadLetterQueue unused = deadLetters) {
                carried.reader().close();
                giveBack(carried);
            }
        }
    }
}
