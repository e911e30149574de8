package dev.sluice.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Origin;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.internal.Streams;
import dev.sluice.core.internal.UserCode;
import java.util.Arrays;
import org.apache.flink.runtime.io.AvailabilityProvider;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/** Runs a {@link ChangeMapper}, and deals with the inputs that it refuses. */
final class MappingOperator<T> extends AbstractStreamOperator<Change> implements OneInputStreamOperator<T, Change> {
    private static final long serialVersionUID = 1L;
    private static final long PAUSE_MILLIS = 200;

    private final ChangeMapper<T> mapper;
    private final TableSchema schema;
    private final DeadLetterQueue.Policy badRows;
    private transient RowBuilder row;
    private transient TimestampedCollector<Change> changes;
    private transient @Nullable DeadLetterQueue deadLetters;

    /** Flink closes every operator of a chain, also one that it has not opened. */
    private transient boolean hookIsOpen;
    /** Whether the task has been free to take input since the last tick, and has had none. */
    private transient boolean paused;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    MappingOperator(ChangeMapper<T> mapper, TableSchema schema, DeadLetterQueue.Policy badRows) {
        this.mapper = mapper;
        this.schema = schema;
        this.badRows = badRows;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws, and cancels it at the end.
    public void open() throws Exception {
        Streams.checkInputIsNotSpread(this);
        row = new RowBuilder(schema);
        changes = new TimestampedCollector<>(output);
        deadLetters = badRows.open(getMetricGroup());
        hookIsOpen = true;
        mapper.onOpen(HookContext.of(getRuntimeContext()));
        getProcessingTimeService()
                .scheduleWithFixedDelay(
                        time -> {
                            // A backpressured task takes no input either, but some may be waiting, so that
                            // does not count as a pause.
                            if (paused) {
                                mapper.onPause(changes);
                                requireNonNull(deadLetters).flush();
                            }
                            paused = Arrays.stream(
                                            getContainingTask().getEnvironment().getAllWriters())
                                    .allMatch(AvailabilityProvider::isAvailable);
                        },
                        PAUSE_MILLIS,
                        PAUSE_MILLIS);
    }

    @Override
    public void processElement(StreamRecord<T> element) throws Exception {
        paused = false;
        changes.setTimestamp(element);
        try {
            mapper.map(element.getValue(), row.clear(), changes);
        } catch (BadInputException e) {
            requireNonNull(deadLetters)
                    .accept(DeadLetter.of(
                            WriterSettings.STAGE,
                            "table '" + schema.table() + "', " + e.getMessage(),
                            Origin.ofRecord(element.getValue()),
                            mapper.describe(element.getValue()).getBytes(UTF_8)));
        } catch (Exception e) {
            throw UserCode.failure("Mapping", element.getValue(), e);
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
        flush();
    }

    @Override
    public void finish() throws Exception {
        flush();
    }

    private void flush() throws Exception {
        mapper.flush(changes);
        requireNonNull(deadLetters).flush();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(super::close, hookIsOpen ? mapper::onClose : null, deadLetters);
    }
}
