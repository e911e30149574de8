package dev.sluice.cdc;

import static com.google.common.base.Preconditions.checkState;

import dev.sluice.cdc.internal.Format;
import dev.sluice.cdc.internal.TableRules;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.ErrorBudget;
import dev.sluice.core.HookContext;
import dev.sluice.core.Message;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.internal.DeadLetterQueue;
import dev.sluice.core.internal.Streams;
import dev.sluice.versions.VersionCheck;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.annotation.PublicEvolving;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.jspecify.annotations.Nullable;

/**
 * Turns lines such as {@code I|7|bolt|0.25} into typed changes, in order. A line is either read exactly or refused with
 * its origin, column and value. Immutable and serializable.
 */
@PublicEvolving
public final class CdcParser implements Serializable {

    private static final long serialVersionUID = 1L;

    /** A stream's changes, and the lines that could not be read. */
    public record Parsed(DataStream<Change> changes, DataStream<DeadLetter> deadLetters) {}

    final Format format;
    final TableRules tables;
    final TruncatePolicy truncates;
    final TombstonePolicy tombstones;
    final @Nullable ChangeHooks hooks;
    final DeadLetterQueue.Policy badLines;
    private final @Nullable String uid;
    private final TypeInformation<Change> producedType;

    CdcParser(
            Format format,
            TableRules tables,
            TruncatePolicy truncates,
            TombstonePolicy tombstones,
            @Nullable ChangeHooks hooks,
            DeadLetterQueue.Policy badLines,
            @Nullable String uid) {
        this.format = format;
        this.truncates = truncates;
        this.tombstones = tombstones;
        this.tables = tables;
        this.hooks = hooks;
        this.badLines = badLines;
        this.uid = uid;
        producedType = SluiceTypes.changes(
                tables.pinned().values().stream().map(format::schemaOfChanges).toList());
    }

    /** Starts from {@link Dialect#PLAIN} with this literal delimiter. */
    public static CdcParserBuilder delimited(String delimiter) {
        return dialect(Dialect.PLAIN).delimiter(delimiter);
    }

    public static CdcParserBuilder dialect(Dialect dialect) {
        VersionCheck.run();
        return dialect.configure(new CdcParserBuilder());
    }

    /** Starts from the dialect and the other settings that the options give; see {@link CdcParserBuilder#configure}. */
    public static CdcParserBuilder from(ReadableConfig config) {
        return dialect(Dialect.PLAIN).configure(config);
    }

    /**
     * Parses a stream at its own parallelism, so nothing is reordered. A bad line fails the job or goes to the
     * dead-letter destination.
     */
    public DataStream<Change> parse(DataStream<Message> messages) {
        return Streams.union(addOperators(messages, null));
    }

    /** Like {@link #parse}, but bad lines become a stream of their own, within {@link ErrorBudget#DEFAULT}. */
    public Parsed parseWithDeadLetters(DataStream<Message> messages) {
        return parseWithDeadLetters(messages, ErrorBudget.DEFAULT);
    }

    public Parsed parseWithDeadLetters(DataStream<Message> messages, ErrorBudget budget) {
        checkState(
                !badLines.keepsLetters(),
                "This parser has a dead-letter destination already; use parse, or build it without one");
        List<SingleOutputStreamOperator<Change>> parsed = addOperators(messages, budget);
        return new Parsed(
                Streams.union(parsed),
                Streams.union(parsed.stream()
                        .map(each -> each.getSideOutput(ParseOperator.DEAD_LETTERS))
                        .toList()));
    }

    /** Returns a parser for plain Java, which needs no running Flink. */
    public ChangeReader newReader() {
        return new ChangeReader(this).open(HookContext.withoutFlink());
    }

    /**
     * Returns the parser for a source that takes a deserializer. Such a source does not tell a message's origin, so
     * errors name only the line.
     */
    public DeserializationSchema<Change> asDeserializationSchema() {
        checkState(
                tombstones != TombstonePolicy.DELETE,
                "A deserializer is not given a message's key, so it cannot delete by a tombstone; read the topic with KafkaMessages and parse, or skip tombstones");
        return new CdcDeserializationSchema(this);
    }

    /** Returns the type of the changes, which knows the schemas of the tables that the builder named. */
    public TypeInformation<Change> producedType() {
        return producedType;
    }

    private List<SingleOutputStreamOperator<Change>> addOperators(
            DataStream<Message> messages, @Nullable ErrorBudget sideOutputBudget) {
        return Streams.eachInput(messages, (input, index) -> {
            SingleOutputStreamOperator<Change> changes =
                    Streams.chain(input, "Parse changes", producedType(), new ParseOperator(this, sideOutputBudget));
            return uid == null ? changes : changes.uid(index == 0 ? uid : uid + "-" + index);
        });
    }
}
