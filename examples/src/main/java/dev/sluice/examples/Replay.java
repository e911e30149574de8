package dev.sluice.examples;

import static com.google.common.base.Preconditions.checkArgument;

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
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job's dead letters as changes again, in the order of their input. */
public final class Replay {
    private static final String PARSER = "cdc-parser";
    private static final String SINK = "kudu-sink";

    private final KuduJob job;
    private final Settings settings;
    private final List<Change> parsed = new ArrayList<>();
    private final List<Change> processed = new ArrayList<>();

    /** Reads every letter before anything is written, and throws if one is still bad. */
    public Replay(KuduJob job, Settings settings, List<DeadLetter> letters) {
        this.job = job;
        this.settings = settings;
        Supplier<ChangeReader> reader = Suppliers.memoize(() -> {
            checkArgument(
                    !CdcSettings.hasHeader(settings),
                    "A dead letter lacks its file's header; name the columns with cdc.columns, and set cdc.header=false");
            return job.parser(settings).build().newReader();
        });
        Map<String, TableSchema> schemas = new HashMap<>();
        SchemaProvider kudu = KuduOutput.cluster(settings).schemas();
        for (DeadLetter letter : inInputOrder(letters)) {
            switch (letter.stage()) {
                case PARSER ->
                    reader.get()
                            .read(
                                    new Message(letter.input(), Origin.UNKNOWN),
                                    change -> parsed.add(new Change(change.operation(), change.row(), letter.origin())),
                                    again -> {
                                        throw stillBad(letter, again.reason().replaceFirst("^line \\d+: ", ""));
                                    });
                case SINK -> {
                    try {
                        Change change = Change.fromJson(
                                letter.inputText(), table -> schemas.computeIfAbsent(table, kudu::schemaOf));
                        (job.processes() ? processed : parsed)
                                .add(new Change(change.operation(), change.row(), letter.origin()));
                    } catch (BadInputException | IllegalArgumentException e) {
                        throw stillBad(letter, String.valueOf(e.getMessage()));
                    }
                }
                default -> throw stillBad(letter, "it is from " + letter.stage() + ", which this job does not have");
            }
        }
    }

    public int changes() {
        return parsed.size() + processed.size();
    }

    /** Writes the changes. A row that Kudu still refuses fails the run. */
    public void write() throws Exception {
        Configuration flink = Program.locally(settings);
        flink.set(CoreOptions.DEFAULT_PARALLELISM, 1);
        flink.set(RestartStrategyOptions.RESTART_STRATEGY, "none");
        for (List<Change> changes : List.of(parsed, processed)) {
            if (!changes.isEmpty()) {
                StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment(flink);
                DataStream<Change> stream = env.fromData(
                        changes, SluiceTypes.changes(changes.get(0).row().schema()));
                (changes == parsed ? job.process(stream, settings.with("enrich.placement", "shared")) : stream)
                        .sinkTo(KuduSink.forChanges(KuduOutput.cluster(settings))
                                .build());
                env.execute("replay");
            }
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

    private static BadInputException stillBad(DeadLetter letter, String reason) {
        return new BadInputException(
                "Nothing was written, because a letter is still bad: %s. Correct or remove it in a copy from 'dead-letters list --json'"
                        .formatted(letter.origin().locate(reason)));
    }
}
