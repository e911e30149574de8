package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import dev.sluice.cdc.ChangeReader;
import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.DeadLetter;
import dev.sluice.core.Message;
import dev.sluice.core.Origin;
import dev.sluice.core.SchemaProvider;
import dev.sluice.core.SluiceTypes;
import dev.sluice.core.TableSchema;
import dev.sluice.examples.settings.Settings;
import dev.sluice.sink.KuduSink;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job's dead letters as changes again, in the order of their input. */
public final class Replay {
    private static final String PARSER = "cdc-parser";
    private static final String SINK = "kudu-sink";

    /** Changes that follow one another and enter the job at the same place. */
    private record Run(boolean processed, List<Change> changes) {}

    private final KuduJob job;
    private final Settings settings;
    private final Deque<Run> runs = new ArrayDeque<>();

    /** Reads every letter before anything is written, and throws if one is still bad. */
    public Replay(KuduJob job, Settings settings, List<DeadLetter> letters) {
        this.job = job;
        this.settings = settings;
        Supplier<ChangeReader> reader = Suppliers.memoize(() -> {
            checkArgument(
                    !CdcSettings.hasHeader(settings),
                    "A dead letter lacks its file's header; name the columns with cdc.columns, and set cdc.header=false");
            return job.parser(settings).build().newReader().refusingLoneOldImages();
        });
        Map<String, TableSchema> schemas = new HashMap<>();
        SchemaProvider kudu = table ->
                schemas.computeIfAbsent(table, KuduOutput.cluster(settings).schemas()::schemaOf);
        for (Deque<DeadLetter> rest = new ArrayDeque<>(inInputOrder(letters)); !rest.isEmpty(); ) {
            DeadLetter letter = rest.remove();
            switch (letter.stage()) {
                case PARSER -> parse(reader.get(), letter, rest);
                case SINK -> add(job.processes(), changeOf(letter, kudu), letter.origin());
                default ->
                    throw stillBad(letter.origin(), "it is from " + letter.stage() + ", which this job does not have");
            }
        }
    }

    /** Takes the letters of neighbouring lines together, since an old image needs its update. */
    private void parse(ChangeReader reader, DeadLetter first, Deque<DeadLetter> rest) {
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        Origin origin = first.origin();
        long next = origin.line();
        for (DeadLetter letter = first; letter != null; ) {
            lines.writeBytes(letter.input());
            lines.write('\n');
            next += 1 + CharMatcher.is('\n').countIn(letter.inputText());
            letter = !rest.isEmpty()
                            && rest.element().stage().equals(PARSER)
                            && rest.element().origin().equals(origin.atLine(next))
                    ? rest.remove()
                    : null;
        }
        UnaryOperator<Origin> original = within -> origin.atLine(origin.line() + within.line() - 1);
        reader.read(
                new Message(lines.toByteArray(), origin),
                change -> add(false, change, original.apply(change.origin())),
                again -> {
                    throw stillBad(original.apply(again.origin()), again.reason());
                });
    }

    private static Change changeOf(DeadLetter letter, SchemaProvider kudu) {
        try {
            return Change.fromJson(letter.inputText(), kudu);
        } catch (BadInputException | IllegalArgumentException e) {
            throw stillBad(letter.origin(), String.valueOf(e.getMessage()));
        }
    }

    private void add(boolean processed, Change change, Origin origin) {
        if (runs.isEmpty() || runs.getLast().processed() != processed) {
            runs.add(new Run(processed, new ArrayList<>()));
        }
        runs.getLast().changes().add(new Change(change.operation(), change.row(), origin));
    }

    public int changes() {
        return runs.stream().mapToInt(run -> run.changes().size()).sum();
    }

    /** Writes the changes. A row that Kudu still refuses fails the run. */
    public void write() throws Exception {
        Configuration flink = Program.locally(settings);
        flink.set(CoreOptions.DEFAULT_PARALLELISM, 1);
        flink.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        for (Run run : runs) {
            StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
            DataStream<Change> changes = env.fromData(
                    run.changes(),
                    SluiceTypes.changes(run.changes().get(0).row().schema()));
            // A broadcast dimension would keep the job from ending.
            (run.processed() ? changes : job.process(changes, settings.with("enrich.placement", "shared")))
                    .sinkTo(KuduSink.forChanges(KuduOutput.cluster(settings)).build());
            env.execute("replay");
        }
    }

    /** A restore may have written a letter twice, and the stages write theirs at different times. */
    private static List<DeadLetter> inInputOrder(List<DeadLetter> letters) {
        Set<List<Object>> seen = new HashSet<>();
        return letters.stream()
                .filter(letter -> letter.origin().equals(Origin.UNKNOWN)
                        || seen.add(List.of(letter.origin(), ByteBuffer.wrap(letter.input()))))
                .sorted(Comparator.comparing(
                        DeadLetter::origin,
                        Comparator.comparing(Origin::source)
                                .thenComparingInt(Origin::partition)
                                .thenComparingLong(Origin::offset)
                                .thenComparingLong(Origin::line)))
                .toList();
    }

    private static BadInputException stillBad(Origin origin, String reason) {
        return new BadInputException(
                "Nothing was written, because a letter is still bad: %s. Correct or remove it in a copy from 'dead-letters list --json'"
                        .formatted(origin.locate(reason)));
    }
}
