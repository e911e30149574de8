package dev.sluice.cli.replay;

import dev.sluice.cdc.CdcFiles;
import dev.sluice.core.Change;
import dev.sluice.core.Origin;
import dev.sluice.core.PackedRow;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of two changes to one row wins in a job: the one with the higher version, or else the later in the
 * input.
 */
record ChangeOrder(@Nullable String versionColumn) {
    static final Comparator<Origin> OF_ORIGINS = Comparator.comparing(
                    Origin::source, (one, other) -> one.equals(other) ? 0 : CdcFiles.ORDER.compare(one, other))
            .thenComparingInt(Origin::partition)
            .thenComparingLong(Origin::offset)
            .thenComparingLong(Origin::line);

    /** Returns a value that is equal for all changes to one row, whichever of its columns they have. */
    static List<Object> rowOf(Change change) {
        PackedRow row = change.row();
        return Stream.<Object>concat(
                        Stream.of(change.table()),
                        row.schema().keyNames().stream().sorted().map(name -> cell(row, name)))
                .toList();
    }

    /** Returns a cell in a form that compares by its content. */
    static Optional<Object> cell(PackedRow row, String column) {
        return Optional.ofNullable(row.get(column))
                .map(value -> value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value);
    }

    /** Returns a value that is equal for origins that have an order: a Kafka partition, or all files. */
    static List<Object> streamOf(Origin origin) {
        return origin.partition() < 0 ? List.of() : List.of(origin.source(), origin.partition());
    }

    /**
     * Returns a positive number if the first change wins, a negative one if the second does, and 0 if nothing orders
     * them.
     */
    int compare(Change one, Change other) {
        int byVersion = versionOf(one)
                .flatMap(mine -> versionOf(other).map(mine::compareTo))
                .orElse(0);
        if (byVersion != 0 || !streamOf(one.origin()).equals(streamOf(other.origin()))) {
            return byVersion;
        }
        return OF_ORIGINS.compare(one.origin(), other.origin());
    }

    /** Returns whether a line whose content is unknown could win over a change. */
    boolean mayBeNewer(Origin line, Change change) {
        return versionColumn != null
                || (streamOf(line).equals(streamOf(change.origin())) && OF_ORIGINS.compare(line, change.origin()) > 0);
    }

    Optional<BigDecimal> versionOf(Change change) {
        PackedRow row = change.row();
        int column = versionColumn == null ? -1 : row.schema().find(versionColumn);
        return column < 0 || !row.hasValue(column)
                ? Optional.empty()
                : Optional.of(
                        row.get(column) instanceof BigDecimal decimal
                                ? decimal
                                : BigDecimal.valueOf(row.getLong(column)));
    }
}
