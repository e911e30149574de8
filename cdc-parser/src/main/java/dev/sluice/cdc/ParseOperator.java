package dev.sluice.cdc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.DeadLetterDestination;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.internal.Streams;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.TimestampedCollector;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Parses messages in a job. It makes dead letters durable before each checkpoint, and stores in the checkpoint which
 * columns each table's lines hold.
 */
final class ParseOperator extends AbstractStreamOperator<Change> implements OneInputStreamOperator<Message, Change> {
    static final OutputTag<DeadLetter> DEAD_LETTERS = new OutputTag<>("sluice-dead-letters", SluiceTypes.deadLetters());
    private static final long serialVersionUID = 1L;
    private static final long FLUSH_MILLIS = 1000;

    private final CdcParser parser;
    /** Set if bad lines go to the side output. */
    private final @Nullable ErrorBudget sideOutputBudget;

    private transient ChangeReader reader;
    private transient BroadcastState<String, List<String>> knownColumns;
    private transient TimestampedCollector<Change> changes;
    private transient @Nullable DeadLetterQueue deadLetters;

    @SuppressWarnings("NullAway.Init") // initializeState and open set the rest.
    ParseOperator(CdcParser parser, @Nullable ErrorBudget sideOutputBudget) {
        this.parser = parser;
        this.sideOutputBudget = sideOutputBudget;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        reader = new ChangeReader(parser);
        // Flink takes no checkpoint of union state once some subtasks have ended, so this is broadcast state.
        knownColumns = context.getOperatorStateStore()
                .getBroadcastState(new MapStateDescriptor<>("known-columns-1", Types.STRING, Types.LIST(Types.STRING)));
        reader.restoreKnownColumns(ImmutableMap.copyOf(knownColumns.immutableEntries()));
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        knownColumns.clear();
        knownColumns.putAll(reader.knownColumns());
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the task if a timer throws, and cancels it at the end.
    public void open() throws IOException {
        Streams.checkInputIsNotSpread(this);
        changes = new TimestampedCollector<>(output);
        deadLetters = (sideOutputBudget != null
                        ? new DeadLetterQueue.Policy(this::openSideOutput, sideOutputBudget)
                        : parser.badLines)
                .open(getMetricGroup());
        reader.open(HookContext.of(getRuntimeContext())).reportTo(getMetricGroup());
        getProcessingTimeService().scheduleWithFixedDelay(time -> finish(), FLUSH_MILLIS, FLUSH_MILLIS);
    }

    private DeadLetterDestination.Writer openSideOutput() {
        return new DeadLetterDestination.Writer() {
            @Override
            public void write(DeadLetter letter) {
                output.collect(DEAD_LETTERS, new StreamRecord<>(letter));
            }

            @Override
            public void flush() {}
        };
    }

    @Override
    public void processElement(StreamRecord<Message> element) {
        changes.setTimestamp(element);
        reader.read(element.getValue(), changes::collect, requireNonNull(deadLetters));
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
        finish();
    }

    @Override
    public void finish() throws IOException {
        requireNonNull(deadLetters).flush();
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(super::close, reader, deadLetters);
    }
}
