package dev.sluice.sink;

import static java.util.Objects.requireNonNull;

import dev.sluice.core.BadInputException;
import dev.sluice.core.Change;
import dev.sluice.core.HookContext;
import dev.sluice.core.Operation;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import dev.sluice.core.RowBuilder;
import dev.sluice.core.TableSchema;
import dev.sluice.core.internal.Streams;
import dev.sluice.sink.HeldDeletes.Held;
import dev.sluice.sink.HeldDeletes.Release;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Maps inputs by their {@link RowKind}.
 *
 * <p>An {@code UPDATE_BEFORE} is a delete only if no new row for its key follows, so it is held back. Deleting at once
 * would make each updated row flicker, and would wipe the columns that the stream does not carry. Where there are such
 * columns a {@code DELETE} is held too, since Flink's joins and aggregates send many updates as a delete and an insert.
 */
abstract class RowKindMapper<T> extends FieldMapper<T> {
    private static final long serialVersionUID = 2L;

    private final Operation operation;
    private Release release = Release.SOON;
    private boolean deletesMayStartUpdates;
    private int versionColumn = -1;
    private transient HeldDeletes held;

    @SuppressWarnings("NullAway.Init") // open sets the rest.
    RowKindMapper(TableSchema schema, Options options) {
        super(schema, options);
        operation = options.operation();
    }

    abstract RowKind kindOf(T input);

    /**
     * Returns what {@link Changelog#deletesMayStartUpdates} describes. By default it is true downstream of a Flink SQL
     * shuffle, because SQL's joins and aggregates have one.
     */
    boolean deletesMayStartUpdates(List<Transformation<?>> steps) {
        // The sink does not depend on Flink SQL, so it knows SQL's rows by name.
        return steps.stream()
                .anyMatch(step -> step instanceof PartitionTransformation
                        && step.getOutputType().getTypeClass().getName().equals("org.apache.flink.table.data.RowData"));
    }

    /** Returns whether cells would be lost if a held delete were released in the middle of an update. */
    boolean needsWholeUpdates() {
        return operation == Operation.UPDATE || (operation == Operation.UPSERT && mayBePartial());
    }

    /**
     * Makes held deletes wait until no second row of an update can follow. Backpressure can separate an update's two
     * rows for any length of time, so only an aligned barrier or the end of the input proves that.
     */
    final void keepUpdatesWhole(DataStream<T> input) {
        CheckpointConfig checkpoints = input.getExecutionEnvironment().getCheckpointConfig();
        List<Transformation<?>> steps = input.getTransformation().getTransitivePredecessors();
        release = releaseAfter(steps, checkpoints);
        deletesMayStartUpdates = deletesMayStartUpdates(steps);
        // Flink 1.20.0 cannot force alignment on individual shuffles, so this is asked
        // only if checkpoints may be unaligned.
        if (checkpoints.isUnalignedCheckpointsEnabled()) {
            Streams.alignCheckpointsUpTo(input);
        }
    }

    private static Release releaseAfter(List<Transformation<?>> steps, CheckpointConfig checkpoints) {
        if (!checkpoints.isCheckpointingEnabled()) {
            boolean ends = steps.stream()
                    .noneMatch(step ->
                            step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED);
            return ends ? Release.AT_FLUSH : Release.UNCERTAIN;
        }
        // In this mode a task with several inputs goes on reading one of them while it waits for another's barrier.
        return checkpoints.getCheckpointingConsistencyMode() == CheckpointingMode.AT_LEAST_ONCE
                        && steps.stream().anyMatch(RowKindMapper::mergesInputs)
                ? Release.AT_UNALIGNED_FLUSH
                : Release.AT_FLUSH;
    }

    private static boolean mergesInputs(Transformation<?> step) {
        return step instanceof PartitionTransformation
                || step.getInputs().size() > 1
                || step.getInputs().stream().anyMatch(input -> input.getParallelism() != step.getParallelism());
    }

    /** Names the sink's version column, if it has one, so that an older row does not cancel a delete. */
    final void orderBy(@Nullable String column) {
        versionColumn = column == null ? -1 : schema.indexOf(column);
    }

    @Override
    public void onOpen(HookContext context) {
        held = new HeldDeletes(schema, release, deletesMayStartUpdates);
    }

    @Override
    public void map(T input, RowBuilder builder, Collector<Change> out) {
        RowKind kind = kindOf(input);
        if (kind == RowKind.INSERT || kind == RowKind.UPDATE_AFTER) {
            add(input, kind, builder, out);
        } else if (kind == RowKind.DELETE || operation != Operation.UPDATE) {
            // An update-only sink skips an UPDATE_BEFORE, since it could not create the row under a new key.
            retract(retractedRow(input, builder), kind, out);
        }
        held.releaseDue(false, out);
    }

    private void add(T input, RowKind kind, RowBuilder builder, Collector<Change> out) {
        PackedRow row;
        try {
            row = toRow(input, builder);
        } catch (BadInputException e) {
            // A refused update leaves the row as it was.
            keyAndVersionOf(input, builder).ifPresent(key -> endWait(key, kind, out));
            throw e;
        }
        endWait(row, kind, out);
        out.collect(new Change(operation, row, Origin.UNKNOWN));
    }

    private void endWait(PackedRow added, RowKind kind, Collector<Change> out) {
        Held before = held.find(added);
        if (before != null && !outdates(before, added)) {
            held.remove(before);
            // The delete is still sent before an INSERT, so that the new row gets new values in immutable columns too.
            if (kind == RowKind.INSERT && release == Release.SOON) {
                out.collect(before.delete());
            }
        }
    }

    private void retract(PackedRow row, RowKind kind, Collector<Change> out) {
        Held before = held.find(row);
        if (before != null) {
            if (outdates(before, row)) {
                return;
            }
            held.remove(before);
        }
        if (kind == RowKind.DELETE && release == Release.SOON) {
            out.collect(Change.delete(row));
        } else {
            held.add(Change.delete(row), kind);
        }
    }

    @SuppressWarnings("unchecked") // Every type that a version can have is comparable.
    private boolean outdates(Held before, PackedRow later) {
        return versionColumn >= 0
                && before.kind() == RowKind.DELETE
                && before.delete().row().get(versionColumn) instanceof Comparable<?> version
                && later.hasValue(versionColumn)
                && ((Comparable<Object>) version).compareTo(requireNonNull(later.get(versionColumn))) > 0;
    }

    /**
     * Returns the row to delete, or just its key and version if another column has a bad value, which must not stop the
     * delete.
     */
    private PackedRow retractedRow(T input, RowBuilder builder) {
        try {
            return toRow(input, builder);
        } catch (BadInputException e) {
            return keyAndVersionOf(input, builder).orElseThrow(() -> e);
        }
    }

    private Optional<PackedRow> keyAndVersionOf(T input, RowBuilder builder) {
        try {
            builder.clear();
            int[] columns = columnsOf(input);
            IntStream.range(0, columns.length)
                    .filter(i -> schema.column(columns[i]).key() || columns[i] == versionColumn)
                    .forEach(i -> copy(input, i, builder, columns[i]));
            return Optional.of(builder.build());
        } catch (BadInputException e) {
            return Optional.empty();
        }
    }

    @Override
    public void flush(Collector<Change> out) {
        held.releaseAll(out);
    }

    @Override
    public void onPause(Collector<Change> out) {
        held.releaseDue(true, out);
    }

    @Override
    public String describe(T input) {
        return kindOf(input).shortString() + super.describe(input);
    }
}
