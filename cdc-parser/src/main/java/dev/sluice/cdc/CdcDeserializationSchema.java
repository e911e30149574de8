package dev.sluice.cdc;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.internal.AttemptResources;
import dev.sluice.core.internal.DeadLetterQueue;
import java.io.IOException;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Runs the parser inside a source. A deserializer is told of neither checkpoints nor the end of the input, so each
 * message's dead letters are made durable at once.
 */
final class CdcDeserializationSchema implements DeserializationSchema<Change> {
    private static final long serialVersionUID = 1L;

    static {
        KafkaShutdown.prepare();
    }

    private final CdcParser parser;
    private transient ChangeReader reader;
    private transient DeadLetterQueue deadLetters;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    CdcDeserializationSchema(CdcParser parser) {
        this.parser = parser;
    }

    @Override
    public void open(InitializationContext context) throws IOException {
        reader = new ChangeReader(parser).open(HookContext.of(context.getMetricGroup()));
        reader.reportTo(context.getMetricGroup());
        AttemptResources.closeLater(reader.resources(), context.getMetricGroup(), context.getUserCodeClassLoader());
        deadLetters = parser.badLines.openPerFlush(context.getMetricGroup());
    }

    @Override
    public void deserialize(byte @Nullable [] message, Collector<Change> out) throws IOException {
        reader.read(new Message(message, Origin.UNKNOWN), out::collect, this::setAside);
        deadLetters.flush();
    }

    /**
     * Passes a letter to the queue, and adds the line's text to any failure. Flink gives a deserializer no offset, so
     * the text is the only way to find the line.
     */
    private void setAside(DeadLetter letter) {
        try {
            deadLetters.accept(letter);
        } catch (BadInputException e) {
            throw new BadInputException(
                    e.getMessage() + ". The line is " + BadInputException.quote(letter.inputText()));
        }
    }

    @Override
    public Change deserialize(byte[] message) {
        throw new UnsupportedOperationException("A message may hold many changes; call deserialize with a Collector");
    }

    @Override
    public boolean isEndOfStream(Change next) {
        return false;
    }

    @Override
    public TypeInformation<Change> getProducedType() {
        return parser.producedType();
    }
}
